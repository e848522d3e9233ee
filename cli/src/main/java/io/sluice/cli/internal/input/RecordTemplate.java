package io.sluice.cli.internal.input;

import io.sluice.producer.Header;
import io.sluice.producer.ProducerRecord;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What the command line says about every record. */
final class RecordTemplate {
    private final @Nullable String topic;
    private final @Nullable Integer partition;
    private final byte @Nullable [] defaultKey;
    private final List<Header> headers;
    private final boolean emptyIsNull;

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

    ProducerRecord<byte[], byte[]> record(
            @Nullable Long timestamp, byte @Nullable [] key, byte @Nullable [] value, List<Header> own) {
        return build(Objects.requireNonNull(topic), partition, timestamp, key, value, own);
    }

    /** A record that names its own place. A topic on the command line may have fewer partitions, even under the same name. */
    ProducerRecord<byte[], byte[]> replay(
            @Nullable String ownTopic,
            @Nullable Integer ownPartition,
            @Nullable Long timestamp,
            byte @Nullable [] key,
            byte @Nullable [] value,
            List<Header> own)
            throws BadLineException {
        String chosen = topic != null ? topic : ownTopic;
        if (chosen == null) throw new BadLineException("the envelope names no topic; give --topic");
        return build(chosen, topic == null && partition == null ? ownPartition : partition, timestamp, key, value, own);
    }

    private ProducerRecord<byte[], byte[]> build(
            String toTopic,
            @Nullable Integer toPartition,
            @Nullable Long timestamp,
            byte @Nullable [] key,
            byte @Nullable [] value,
            List<Header> own) {
        ProducerRecord<byte[], byte[]> record = new ProducerRecord<>(
                toTopic,
                toPartition == null || toPartition < 0 ? null : toPartition,
                timestamp,
                isAbsent(key) ? defaultKey : key,
                isAbsent(value) ? null : value);
        for (int i = 0; i < own.size(); i++) record.headers().add(own.get(i));
        for (int i = 0; i < headers.size(); i++) record.headers().add(headers.get(i));
        return record;
    }

    private boolean isAbsent(byte @Nullable [] bytes) {
        return bytes == null || (emptyIsNull && bytes.length == 0);
    }
}
