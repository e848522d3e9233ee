package io.sluice.producer.internal.accumulator;

import io.sluice.producer.internal.completion.Recipient;
import io.sluice.producer.internal.routing.Routes;
import io.sluice.protocol.internal.record.RecordCursor;
import io.sluice.protocol.internal.record.RecordEncoder;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A record as bytes, which may be slices of the caller's arrays. A writer fills the same one again and again, and {@code
 * send} makes one only when it leaves the fast path. One thread at a time.
 */
public final class SerializedRecord {
    /** A header count of zero. */
    private static final byte[] NO_HEADERS = {0};

    final Recipient recipient;
    int requestedPartition = Routes.ANY_PARTITION;
    long timestampMillis;

    /** Set until a custom partitioner, which lacked metadata, has been asked. */
    @Nullable
    LatePartitioner latePartitioner;

    /** As {@link #measure} last found. */
    int payloadBytes;

    private byte @Nullable [] key;
    private int keyFrom;
    private int keyLength = -1;
    private byte @Nullable [] value;
    private int valueFrom;
    private int valueLength = -1;
    private byte[] headers = NO_HEADERS;
    private int headersFrom;
    private int headersLength = NO_HEADERS.length;

    public SerializedRecord(Recipient recipient) {
        this.recipient = recipient;
    }

    /** A partition, or {@link Routes#ANY_PARTITION}. */
    public void setPartition(int partition) {
        requestedPartition = partition;
    }

    public void setTimestamp(long millis) {
        timestampMillis = millis;
    }

    /** The length of a null key is -1. */
    public void setKey(byte @Nullable [] bytes, int from, int length) {
        key = bytes;
        keyFrom = from;
        keyLength = length;
    }

    /** The length of a null value is -1. */
    public void setValue(byte @Nullable [] bytes, int from, int length) {
        value = bytes;
        valueFrom = from;
        valueLength = length;
    }

    /** The headers are encoded already, their count first. */
    public void setHeaders(byte[] encoded, int from, int length) {
        headers = encoded;
        headersFrom = from;
        headersLength = length;
    }

    public void clearHeaders() {
        setHeaders(NO_HEADERS, 0, NO_HEADERS.length);
    }

    public int partition() {
        return requestedPartition;
    }

    public long timestampMillis() {
        return timestampMillis;
    }

    public byte @Nullable [] copyOfKey() {
        return key == null ? null : Arrays.copyOfRange(key, keyFrom, keyFrom + keyLength);
    }

    public byte @Nullable [] copyOfValue() {
        return value == null ? null : Arrays.copyOfRange(value, valueFrom, valueFrom + valueLength);
    }

    /** Takes the key, the value and the headers of an encoded record, without copying them. */
    void setPayload(RecordCursor encoded) {
        byte[] bytes = encoded.array();
        int keyEnd = encoded.payloadPosition() + (int) RecordEncoder.fieldSize(encoded.keyLength());
        int valueEnd = keyEnd + (int) RecordEncoder.fieldSize(encoded.valueLength());
        setKey(encoded.keyLength() < 0 ? null : bytes, keyEnd - encoded.keyLength(), encoded.keyLength());
        setValue(encoded.valueLength() < 0 ? null : bytes, valueEnd - encoded.valueLength(), encoded.valueLength());
        setHeaders(bytes, valueEnd, encoded.payloadPosition() + encoded.payloadLength() - valueEnd);
        payloadBytes = encoded.payloadLength();
    }

    void measure() {
        payloadBytes = RecordEncoder.payloadSize(keyLength, valueLength, headersLength);
    }

    boolean hasKey() {
        return key != null;
    }

    int choosePartition(Routes routes) {
        return routes.choose(requestedPartition, key, keyFrom, keyLength, payloadBytes);
    }

    /** Runs users' code, so no lock may be held. */
    void askLatePartitioner(Routes routes) throws Refusal {
        if (latePartitioner != null) {
            requestedPartition = latePartitioner.partition(routes, copyOfKey(), copyOfValue());
            latePartitioner = null;
        }
    }

    boolean mayGoAnywhere(Routes routes) {
        return routes.isKeyless(requestedPartition, key);
    }

    /** Returns the position after the payload. */
    int writePayload(byte[] out, int position) {
        int next = RecordEncoder.writeField(out, position, key, keyFrom, keyLength);
        next = RecordEncoder.writeField(out, next, value, valueFrom, valueLength);
        if (headersLength == 1) {
            out[next] = 0;
        } else {
            System.arraycopy(headers, headersFrom, out, next, headersLength);
        }
        return next + headersLength;
    }
}
