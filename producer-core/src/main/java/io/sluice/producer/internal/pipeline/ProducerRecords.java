package io.sluice.producer.internal.pipeline;

import io.sluice.producer.Callback;
import io.sluice.producer.Header;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.TopicPartition;
import io.sluice.producer.internal.completion.RecordFuture;
import io.sluice.producer.internal.network.Clock;
import io.sluice.producer.internal.routing.Routes;
import io.sluice.protocol.internal.record.RecordEncoder;
import org.jspecify.annotations.Nullable;

/** Reads a {@link ProducerRecord} in the terms that the accumulator takes. */
final class ProducerRecords {
    private ProducerRecords() {}

    static int requestedPartition(ProducerRecord<?, ?> record) {
        Integer partition = record.partition();
        return partition == null ? Routes.ANY_PARTITION : partition;
    }

    static TopicPartition destination(ProducerRecord<?, ?> record) {
        return new TopicPartition(record.topic(), requestedPartition(record));
    }

    static byte @Nullable [] encodedHeaders(ProducerRecord<?, ?> record) {
        return record.hasHeaders() ? RecordEncoder.encodeHeaders(record.headers(), Header::key, Header::value) : null;
    }

    static RecordFuture newFuture(
            ProducerRecord<?, ?> record,
            byte @Nullable [] key,
            byte @Nullable [] value,
            @Nullable Callback callback,
            Clock clock) {
        Long timestamp = record.timestamp();
        return new RecordFuture(
                timestamp != null ? timestamp : clock.currentTimeMillis(),
                RecordEncoder.lengthOf(key),
                RecordEncoder.lengthOf(value),
                callback);
    }
}
