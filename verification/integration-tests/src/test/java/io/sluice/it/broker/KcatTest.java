package io.sluice.it.broker;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.compression.internal.Codec;
import io.sluice.protocol.internal.message.FetchRequest;
import io.sluice.protocol.internal.record.RecordBatch;
import io.sluice.realkafka.internal.Await;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** kcat, and with it librdkafka, which picks its features from the versions that a broker lists. */
@ParameterizedClass
@EnumSource(Subject.class)
class KcatTest {
    private final Subject subject;
    private final String topic;

    KcatTest(Subject subject) {
        this.subject = subject;
        this.topic = subject.topics().fresh("kcat", 2);
    }

    @BeforeAll
    static void needsKcat() {
        Kcat.assumeInstalled();
    }

    @Test
    void listsTheCluster() throws Exception {
        assertThat(String.join("\n", kcat("", "-L")))
                .contains("1 brokers", subject.bootstrapServers(), "topic \"" + topic + "\" with 2 partitions");
    }

    @ParameterizedTest
    @EnumSource
    void producesAndConsumes(Codec codec) throws Exception {
        List<String> lines = IntStream.range(0, 50)
                .mapToObj(i -> i + " compresses well".repeat(20))
                .toList();

        kcat(
                String.join("\n", lines) + "\n",
                "-P",
                "-t",
                topic,
                "-p",
                "0",
                "-z",
                codec.configName(),
                "-X",
                "enable.idempotence=true");

        assertThat(kcat("", "-C", "-t", topic, "-e", "-q")).isEqualTo(lines);
        try (RawClient raw = new RawClient(subject.bootstrapServers())) {
            assertThat(RecordBatch.readAll(raw.fetch(topic, 0, FetchRequest.READ_UNCOMMITTED, 1 << 20)
                            .records()))
                    .as("librdkafka falls back to no compression when it mistrusts a broker")
                    .extracting(RecordBatch::codec)
                    .containsOnly(codec);
        }
    }

    @Test
    void consumesInAGroup() throws Exception {
        String group = Subject.freshName("kcat");
        new StockClients(subject).send(topic, 2, "a", "b", "c", "d");

        List<String> read = kcat("", "-G", group, "-X", "auto.offset.reset=earliest", "-e", "-q", topic);

        assertThat(read).containsExactlyInAnyOrder("a", "b", "c", "d");
        assertThat(Await.result(subject.admin().listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata())
                        .values())
                .extracting(OffsetAndMetadata::offset)
                .containsExactly(2L, 2L);
    }

    private List<String> kcat(String input, String... arguments) throws IOException, InterruptedException {
        return Kcat.run(subject.bootstrapServers(), input, arguments);
    }
}
