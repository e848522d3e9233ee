package io.sluice.broker;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.broker.internal.log.LogRecord;
import io.sluice.broker.internal.log.StoredBatch;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A record as the mini-broker holds it. Keys, values and headers come as bytes, or as UTF-8 text. */
public final class StoredRecord {
    private final String topic;
    private final int partition;
    private final LogRecord record;
    private final String compression;

    private StoredRecord(String topic, int partition, LogRecord record, String compression) {
        this.topic = topic;
        this.partition = partition;
        this.record = record;
        this.compression = compression;
    }

    static List<StoredRecord> allOf(String topic, int partition, StoredBatch batch) {
        String compression = batch.content().codec().configName();
        return batch.records().stream()
                .map(record -> new StoredRecord(topic, partition, record, compression))
                .toList();
    }

    /** The topic's name. */
    public String topic() {
        return topic;
    }

    /** The partition's number. */
    public int partition() {
        return partition;
    }

    /** The record's place in its partition. */
    public long offset() {
        return record.offset();
    }

    /** Milliseconds since 1970: the producer's, or the broker's on a {@code LogAppendTime} topic. */
    public long timestamp() {
        return record.timestamp();
    }

    /** The key; null if the record has none. */
    public byte @Nullable [] key() {
        return record.key();
    }

    /** The value; null for a tombstone. */
    public byte @Nullable [] value() {
        return record.value();
    }

    /** The key as UTF-8 text; null if the record has none. */
    public @Nullable String keyText() {
        return textOf(key());
    }

    /** The value as UTF-8 text; null for a tombstone. */
    public @Nullable String valueText() {
        return textOf(value());
    }

    /** The headers, in order. */
    public List<Header> headers() {
        return record.headers().stream().map(Header::new).toList();
    }

    /** The text of the last header with this name; null if there is none, or it has no value. */
    public @Nullable String headerText(String name) {
        String text = null;
        for (LogRecord.Header header : record.headers()) {
            if (header.name().equals(name)) text = textOf(header.value());
        }
        return text;
    }

    /** The codec of the batch that holds the record, as {@code compression.type} spells it. */
    public String compression() {
        return compression;
    }

    @Override
    public String toString() {
        return topic + "-" + partition + "@" + offset() + " " + keyText() + "=" + valueText();
    }

    private static @Nullable String textOf(byte @Nullable [] bytes) {
        return bytes == null ? null : new String(bytes, UTF_8);
    }

    /** One of a record's headers. */
    public static final class Header {
        private final LogRecord.Header header;

        private Header(LogRecord.Header header) {
            this.header = header;
        }

        /** The header's name. */
        public String key() {
            return header.name();
        }

        /** The value; null if the header has none. */
        public byte @Nullable [] value() {
            return header.value();
        }

        /** The value as UTF-8 text; null if the header has none. */
        public @Nullable String valueText() {
            return textOf(value());
        }

        @Override
        public String toString() {
            return key() + "=" + valueText();
        }
    }
}
