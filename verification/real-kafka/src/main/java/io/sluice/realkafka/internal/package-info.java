/**
 * Runs Apache Kafka in child JVMs, for tests and benchmarks. Its methods block the caller's thread. It reaches the
 * brokers through Apache's clients only, so that it can judge Sluice's. Start at
 * {@link io.sluice.realkafka.internal.RealKafka}.
 */
package io.sluice.realkafka.internal;
