package io.sluice.kafka;

import io.sluice.producer.ConsumerGroupMetadata;
import io.sluice.producer.OffsetAndMetadata;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.RecordMetadata;
import io.sluice.producer.TopicPartition;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** Copies Apache's value types into Sluice's of the same name. */
final class SluiceValues {
    private SluiceValues() {}

    /** The record with another key and value. No bytes are copied. */
    static <K, V> ProducerRecord<K, V> of(
            org.apache.kafka.clients.producer.ProducerRecord<?, ?> record, @Nullable K key, @Nullable V value) {
        ProducerRecord<K, V> copy =
                new ProducerRecord<>(record.topic(), record.partition(), record.timestamp(), key, value);
        // With no headers toArray returns a shared array, where an iterator would be allocated.
        for (Header header : record.headers().toArray()) copy.headers().add(header.key(), header.value());
        return copy;
    }

    static RecordMetadata of(org.apache.kafka.clients.producer.RecordMetadata metadata) {
        return new RecordMetadata(
                new TopicPartition(metadata.topic(), metadata.partition()),
                metadata.offset(),
                metadata.timestamp(),
                metadata.serializedKeySize(),
                metadata.serializedValueSize());
    }

    static ConsumerGroupMetadata of(org.apache.kafka.clients.consumer.ConsumerGroupMetadata group) {
        return new ConsumerGroupMetadata(
                group.groupId(), group.generationId(), group.memberId(), group.groupInstanceId());
    }

    static Map<TopicPartition, OffsetAndMetadata> of(
            Map<org.apache.kafka.common.TopicPartition, org.apache.kafka.clients.consumer.OffsetAndMetadata> offsets) {
        Map<TopicPartition, OffsetAndMetadata> copy = new LinkedHashMap<>();
        offsets.forEach((partition, position) -> copy.put(
                new TopicPartition(partition.topic(), partition.partition()),
                new OffsetAndMetadata(position.offset(), position.leaderEpoch(), position.metadata())));
        return copy;
    }
}
