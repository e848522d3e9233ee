package io.sluice.cli.internal.input;

import io.sluice.producer.Header;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.RecordWriter;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The current line's record. A format fills the same one again and again, so it holds only until the next line. */
public final class ParsedRecord {
    final Slice key = new Slice();
    final Slice value = new Slice();
    final List<Header> headers = new ArrayList<>();
    String topic = "";

    @Nullable
    Integer partition;

    @Nullable
    Long timestamp;

    ParsedRecord() {}

    public String topic() {
        return topic;
    }

    /** It is -1 for a null key. */
    public int keyBytes() {
        return key.length();
    }

    /** It is -1 for a null value. */
    public int valueBytes() {
        return value.length();
    }

    public long timestampOrNow() {
        return timestamp != null ? timestamp : System.currentTimeMillis();
    }

    /** Makes this the writer's next record, all but the timestamp. */
    public void describeTo(RecordWriter writer) {
        byte[] keyBytes = key.bytes();
        byte[] valueBytes = value.bytes();
        if (keyBytes != null) writer.key(keyBytes, key.from(), key.length());
        if (valueBytes != null) writer.value(valueBytes, value.from(), value.length());
        if (partition != null) writer.partition(partition);
        for (int i = 0; i < headers.size(); i++) {
            writer.header(headers.get(i).key(), headers.get(i).value());
        }
    }

    /** A record that outlasts the line. */
    public ProducerRecord<byte[], byte[]> copy() {
        return new ProducerRecord<>(
                topic, partition, timestamp, key.toArray(), value.toArray(), headers.isEmpty() ? null : headers);
    }
}
