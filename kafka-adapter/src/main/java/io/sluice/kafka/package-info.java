/**
 * Sluice behind Apache's {@code Producer} interface, the hooks that put it into Spring Kafka and Kafka Streams, and the
 * bridge that lets the SDK run Apache's plug-ins.
 *
 * <p>It has no thread of its own: it runs on the thread that sends, and on the core's callback thread. It is the only
 * library here that touches kafka-clients, and links with releases 3.4 to 4.4. Read {@link
 * io.sluice.kafka.SluiceProducer} first, then {@code ApacheRecords}.
 */
package io.sluice.kafka;
