package io.sluice.kafka;

import io.sluice.producer.ProducerRecord;
import io.sluice.producer.RecordMetadata;
import io.sluice.producer.TopicPartition;
import java.util.Arrays;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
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

    /** Passes on to the original headers what a plug-in did to a copy of them, which held {@code before} at first. */
    static void writeBack(Header[] before, Headers copy, io.sluice.producer.Headers original) {
        Header[] after = copy.toArray();
        if (Arrays.equals(before, after)) return;
        for (Header header : before) original.remove(header.key());
        for (Header header : after) original.add(header.key(), header.value());
    }
}
