package io.sluice.kafka;

import io.sluice.kafka.internal.AgentAccess;
import io.sluice.producer.internal.accumulator.Refusal;
import io.sluice.producer.internal.pipeline.Engine;
import io.sluice.protocol.internal.record.RecordEncoder;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Future;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.metrics.Metrics;
import org.jspecify.annotations.Nullable;

/** The send path in two steps, for the Java agent: first the interceptors, and then a path that does not run them. */
final class AgentSteps<K, V> implements AgentAccess<K, V> {
    /** Apache's estimate allows 61 bytes for a batch's header and 21 for a record's prefix. */
    private static final int APACHES_OVERHEAD_BYTES = 61 + 21;

    private final ApacheSettings settings;
    private final Metrics metrics;
    private final Engine<?, ?> engine;
    private final ApacheRecords<K, V> records;
    private final SendPaths<K, V> afterInterceptors;

    AgentSteps(
            ApacheSettings settings,
            Metrics metrics,
            Engine<?, ?> engine,
            ApacheRecords<K, V> records,
            SpoolBypass bypass) {
        this.settings = settings;
        this.metrics = metrics;
        this.engine = engine;
        this.records = records;
        afterInterceptors = new SendPaths<>(engine, bypass, new Intercepted<>(records), settings.sendWait());
    }

    @Override
    public ProducerRecord<K, V> intercept(ProducerRecord<K, V> record) {
        try {
            return records.intercept(Objects.requireNonNull(record, "record"));
        } catch (Refusal refusal) {
            return new Refused<>(record, refusal);
        }
    }

    @Override
    public Future<RecordMetadata> sendIntercepted(ProducerRecord<K, V> record, @Nullable Callback callback) {
        return afterInterceptors.send(record, callback);
    }

    @Override
    public int apachesSizeEstimate(ProducerRecord<K, V> record, Future<RecordMetadata> sent) {
        SentRecord sizes = (SentRecord) sent;
        byte[] headers = RecordEncoder.encodeHeaders(List.of(record.headers().toArray()), Header::key, Header::value);
        int headerBytes = headers == null ? 1 : headers.length; // with no headers, their count still takes a byte
        return APACHES_OVERHEAD_BYTES + RecordEncoder.payloadSize(sizes.keyBytes(), sizes.valueBytes(), headerBytes);
    }

    @Override
    public String clientId() {
        return settings.clientId();
    }

    @Override
    public List<String> bootstrapServers() {
        return settings.config().getList(ProducerConfig.BOOTSTRAP_SERVERS_CONFIG);
    }

    @Override
    public @Nullable String clusterId() {
        return engine.metrics().clusterId();
    }

    @Override
    public Metrics metrics() {
        return metrics;
    }

    /** Carries an interceptor's refusal to the second step, where the record fails as any other does. */
    private static final class Refused<K, V> extends ProducerRecord<K, V> {
        private final Refusal refusal;

        Refused(ProducerRecord<K, V> record, Refusal refusal) {
            super(
                    record.topic(),
                    record.partition(),
                    record.timestamp(),
                    record.key(),
                    record.value(),
                    record.headers());
            this.refusal = refusal;
        }
    }

    private static final class Intercepted<K, V> extends ApacheRecords<K, V> {
        Intercepted(ApacheRecords<K, V> records) {
            super(records);
        }

        @Override
        public ProducerRecord<K, V> intercept(ProducerRecord<K, V> record) throws Refusal {
            if (record instanceof Refused<K, V> refused) throw refused.refusal;
            return record;
        }
    }
}
