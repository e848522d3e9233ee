package io.sluice.cli.internal.input;

import io.sluice.producer.Header;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What the command line says about every record. It completes each line's record in the same {@link ParsedRecord}. */
final class RecordTemplate {
    private final @Nullable String topic;
    private final @Nullable Integer partition;
    private final byte @Nullable [] defaultKey;
    private final List<Header> headers;
    private final boolean emptyIsNull;
    private final ParsedRecord current = new ParsedRecord();

    RecordTemplate(
            @Nullable String topic,
            @Nullable Integer partition,
            byte @Nullable [] defaultKey,
            List<Header> headers,
            boolean emptyIsNull) {
        this.topic = topic;
        this.partition = partition;
        this.defaultKey = defaultKey;
        this.headers = headers;
        this.emptyIsNull = emptyIsNull;
    }

    /** The key of the next {@link #record(List)}. */
    Slice key() {
        return current.key;
    }

    /** The value of the next {@link #record(List)}. */
    Slice value() {
        return current.value;
    }

    ParsedRecord record(List<Header> own) {
        return complete(Objects.requireNonNull(topic), partition, null, own);
    }

    ParsedRecord record(@Nullable Long timestamp, byte @Nullable [] key, byte @Nullable [] value, List<Header> own) {
        setKeyAndValue(key, value);
        return complete(Objects.requireNonNull(topic), partition, timestamp, own);
    }

    /** A record that names its own place. A topic on the command line may have fewer partitions, even under the same name. */
    ParsedRecord replay(
            @Nullable String ownTopic,
            @Nullable Integer ownPartition,
            @Nullable Long timestamp,
            byte @Nullable [] key,
            byte @Nullable [] value,
            List<Header> own)
            throws BadLineException {
        String chosen = topic != null ? topic : ownTopic;
        if (chosen == null) throw new BadLineException("the envelope names no topic; give --topic");
        setKeyAndValue(key, value);
        return complete(chosen, topic == null && partition == null ? ownPartition : partition, timestamp, own);
    }

    private void setKeyAndValue(byte @Nullable [] key, byte @Nullable [] value) {
        current.key.set(key);
        current.value.set(value);
    }

    private ParsedRecord complete(
            String toTopic, @Nullable Integer toPartition, @Nullable Long timestamp, List<Header> own) {
        current.topic = toTopic;
        current.partition = toPartition == null || toPartition < 0 ? null : toPartition;
        current.timestamp = timestamp;
        if (isAbsent(current.key)) current.key.set(defaultKey);
        if (isAbsent(current.value)) current.value.set(null);
        current.headers.clear();
        for (int i = 0; i < own.size(); i++) current.headers.add(own.get(i));
        for (int i = 0; i < headers.size(); i++) current.headers.add(headers.get(i));
        return current;
    }

    private boolean isAbsent(Slice field) {
        return field.length() < 0 || (emptyIsNull && field.length() == 0);
    }
}
