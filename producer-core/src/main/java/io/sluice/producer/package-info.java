/**
 * A Kafka producer in the shapes of Apache's. Start at {@link io.sluice.producer.KafkaProducer}.
 *
 * <p>Nothing here takes or returns null unless it is marked {@code @Nullable}.
 */
package io.sluice.producer;
