/** Flink jobs that write to Kafka, on a cluster inside this JVM. Read {@code Stories} first. */
package io.sluice.apps.flink;
