/** Subscribes to clients' metrics and keeps what they push (KIP-714). It runs on the cluster's thread. */
package io.sluice.broker.internal.telemetry;
