package io.sluice.producer;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.MiniBroker;
import io.sluice.broker.StoredRecord;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The directory {@code spool-format-1} was left by the first release that had a spool. Every later release must drain it,
 * so neither it nor what is expected here may ever change.
 */
class StoredSpoolTest {
    private static final long TIME = 1_700_000_000_000L;

    @TempDir
    Path spool;

    @Test
    void formatOneIsDrained() throws Exception {
        Path stored =
                Path.of(StoredSpoolTest.class.getResource("/spool-format-1").toURI());
        for (String file : stored.toFile().list()) Files.copy(stored.resolve(file), spool.resolve(file));

        try (MiniBroker broker = MiniBroker.start()) {
            broker.createTopic("orders", 2);
            broker.createTopic("events", 3);
            try (var producer = KafkaProducer.builder(broker.bootstrapServers())
                    .spool(spool)
                    .build(new StringSerializer(), new StringSerializer())) {
                assertThat(producer.awaitBacklog(Duration.ofMinutes(1))).isTrue();
            }

            assertThat(broker.values("orders", 0)).containsExactly("in doubt 1", "in doubt 2", "waiting");
            assertThat(broker.values("orders", 1)).containsExactly("none", "gzip", "snappy", "lz4", "zstd");
            assertThat(broker.values("events", 0)).containsExactly("placed", "by key");
            assertThat(broker.values("events", 2)).containsExactly("by partition", null);
            StoredRecord last = broker.records("events", 2).get(1);
            assertThat(List.of(last.keyText(), last.timestamp(), last.headerText("trace")))
                    .isEqualTo(List.of("gone", TIME, "a1"));
        }
        assertThat(spool.toFile().list()).containsExactly("lock");
    }
}
