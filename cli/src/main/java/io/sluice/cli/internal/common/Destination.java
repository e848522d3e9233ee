package io.sluice.cli.internal.common;

import io.sluice.broker.MiniBroker;
import io.sluice.producer.ProducerConfig;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The cluster that the settings name or, if they name none, a mini-broker that lives as long as the command. */
public final class Destination implements AutoCloseable {
    public static final String DEFAULT_TOPIC = "demo";
    public static final int DEFAULT_PARTITIONS = 3;

    /** No consumer can reach the embedded broker, so it keeps only a few records. */
    private static final long STORED_BYTES = 4 << 20;

    private final @Nullable MiniBroker embedded;

    private Destination(@Nullable MiniBroker embedded) {
        this.embedded = embedded;
    }

    /** Adds the embedded broker's address to the settings, if one has to be started. */
    public static Destination open(Map<String, Object> settings, int partitions, Terminal terminal) {
        if (ClientOptions.hasAddress(settings)) return new Destination(null);
        MiniBroker broker = MiniBroker.builder()
                .defaultPartitions(partitions)
                .maxStoredBytes(STORED_BYTES)
                .start();
        settings.put(ProducerConfig.BOOTSTRAP_SERVERS_CONFIG, broker.bootstrapServers());
        terminal.note(
                "No address given: using an embedded mini-broker, which keeps nothing. For Kafka add -b HOST:PORT.");
        return new Destination(broker);
    }

    @Override
    public void close() {
        if (embedded != null) embedded.close();
    }
}
