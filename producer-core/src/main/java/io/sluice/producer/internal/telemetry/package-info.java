/**
 * Pushes metrics to brokers that subscribe to them (KIP-714). Start at {@link
 * io.sluice.producer.internal.telemetry.Telemetry}. Requests are sent by the Sender, and payloads are built on a worker.
 */
package io.sluice.producer.internal.telemetry;
