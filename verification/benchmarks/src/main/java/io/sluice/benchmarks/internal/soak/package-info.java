/** A long run against real Kafka under faults, which fails if anything grows. Read {@code Soak} first. */
package io.sluice.benchmarks.internal.soak;
