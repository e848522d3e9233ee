package io.sluice.benchmarks.internal.load;

import java.util.Map;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** What the loads need of a producer. A JVM loads one implementation, so the JIT compiles this layer away. */
interface Client extends AutoCloseable {
    static Client open(ClientKind kind, Workload workload) {
        return workload.isText() ? new TextClient(kind, workload) : open(kind, workload.settings());
    }

    static Client open(ClientKind kind, Map<String, Object> settings) {
        return switch (kind) {
            case SLUICE -> new SluiceClient(settings);
            case APACHE, AGENT -> ApacheApiClient.kafkaProducer(kind, settings);
            case ADAPTER -> ApacheApiClient.adapter(settings);
            case SPRING_ON_SLUICE -> SpringClient.sluice(settings);
            case SPRING_ON_APACHE -> SpringClient.apache(settings);
            case WRITER, FLOW, BARE_LOOP, LIBRDKAFKA, CONSOLE_PRODUCER, KCAT ->
                throw new IllegalArgumentException(kind + " cannot run this load");
        };
    }

    /** A way to send records that all share one callback, which tells the listener. */
    Outlet outlet(OutcomeListener listener);

    void flush();

    /** Drops what has not been sent. */
    @Override
    void close();

    interface Outlet {
        Future<?> send(String topic, @Nullable Integer partition, byte @Nullable [] key, byte[] value);

        default Future<?> send(String topic, @Nullable Integer partition, Payloads payloads, int record) {
            return send(topic, partition, payloads.key(record), payloads.value(record));
        }
    }

    interface OutcomeListener {
        void onOutcome(@Nullable Exception failure);
    }
}
