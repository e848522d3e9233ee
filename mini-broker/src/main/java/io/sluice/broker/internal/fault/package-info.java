/**
 * Which requests are to go wrong, and how. It runs on the broker's one thread and only keeps the rules: {@code core}
 * applies them. Start at {@link io.sluice.broker.internal.fault.Faults}.
 */
package io.sluice.broker.internal.fault;
