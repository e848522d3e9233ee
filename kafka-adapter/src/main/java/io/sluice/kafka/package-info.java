/** Sluice behind Apache's {@code Producer} interface, and the hooks that put it into Spring Kafka and Kafka Streams. */
package io.sluice.kafka;
