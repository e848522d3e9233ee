package io.sluice.producer.internal.accumulator;

import io.sluice.producer.internal.completion.RecordFuture;
import org.jspecify.annotations.Nullable;

/** A record on the slow path, where it needs memory or metadata. The fast path passes the same things loose. */
final class SerializedRecord {
    final int requestedPartition;
    final byte @Nullable [] key;
    final byte @Nullable [] value;
    final byte @Nullable [] headers;
    final int payloadBytes;
    final RecordFuture future;

    SerializedRecord(
            int requestedPartition,
            byte @Nullable [] key,
            byte @Nullable [] value,
            byte @Nullable [] headers,
            int payloadBytes,
            RecordFuture future) {
        this.requestedPartition = requestedPartition;
        this.key = key;
        this.value = value;
        this.headers = headers;
        this.payloadBytes = payloadBytes;
        this.future = future;
    }

    /** The key and value may be the caller's own arrays; the encoded headers never are. */
    SerializedRecord copy() {
        return new SerializedRecord(
                requestedPartition,
                key == null ? null : key.clone(),
                value == null ? null : value.clone(),
                headers,
                payloadBytes,
                future);
    }
}
