/**
 * Real frameworks and tools on the agent and the starter. Each test starts a program from {@code apps} in a JVM of its
 * own, and asks a real broker who wrote its records. Read {@code WatchedKafka} first.
 */
package io.sluice.frameworks;
