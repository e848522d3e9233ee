/**
 * Runs the real producer against the mini-broker in simulated time, under faults drawn from a seed, and checks what it
 * told the application. Everything runs on one thread, and touches no socket and no real clock.
 *
 * <p>Read {@link io.sluice.producer.simulation.Simulation} first. {@code Scenario} draws the settings, {@code Storm} the
 * faults, and the two applications the calls. {@code Promises}, {@code Causes}, {@code Rates} and {@code
 * TransactionHistory} hold the checks.
 */
package io.sluice.producer.simulation;
