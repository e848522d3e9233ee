/**
 * {@code sluice broker}: runs the mini-broker, through its public API, until the process is told to end. Its one
 * class is {@code BrokerCommand}.
 */
package io.sluice.cli.internal.broker;
