package io.sluice.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.cli.internal.common.ClientOptions;
import io.sluice.producer.internal.config.Settings;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KcatSettingsTest extends WithBroker {
    @Test
    void aFileForKcatWorks() throws IOException {
        String settings = file("kcat.conf", """
                queue.buffering.max.ms=0.5
                message.timeout.ms=20000
                request.timeout.ms=30000
                max.in.flight=1000000
                queue.buffering.max.kbytes=2147483647
                compression.codec=gzip
                topic.compression.codec=inherit
                compression.level=12
                socket.keepalive.enable=true
                api.version.request=true
                """);

        Run run = produce("a".repeat(500), "-F", settings).expect(0);

        assertThat(broker.records("t").get(0).compression()).isEqualTo("gzip");
        assertThat(run.err()).contains("no effect here: api.version.request, socket.keepalive.enable");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            queue.buffering.max.ms=0.5               | linger.ms               | 1
            linger.ms=1e2                            | linger.ms               | 100
            topic.message.timeout.ms=0               | delivery.timeout.ms     | 2147483647
            message.timeout.ms=5000                  | max.block.ms            | 5000
            connections.max.idle.ms=0                | connections.max.idle.ms | -1
            socket.send.buffer.bytes=0               | send.buffer.bytes       | -1
            socket.receive.buffer.bytes=0x1000       | receive.buffer.bytes    | 4096
            topic.metadata.refresh.interval.ms=-1    | metadata.max.age.ms     | 2147483647
            queue.buffering.max.kbytes=2048          | buffer.memory           | 2097152
            enable.idempotence=t                     | enable.idempotence      | true
            compression.level=6                      | compression.zstd.level  | 6
            metadata.broker.list=a, SSL://b,[::1],c:1 | bootstrap.servers      | a:9092, SSL://b:9092,[::1]:9092,c:1
            """)
    void namesAndValuesAreTranslated(String given, String name, String value) {
        Map<String, String> translated = new HashMap<>();

        new Run(null, 0, terminal -> {
                    new ClientOptions()
                            .settings(List.of(given), terminal)
                            .forEach((key, each) -> translated.put(Settings.standardName(key), each.toString()));
                    return 0;
                })
                .expect(0);

        assertThat(translated).containsEntry(name, value);
    }

    @ParameterizedTest
    @CsvSource({
        "message.timeout.ms=-1",
        "queue.buffering.max.ms=5s",
        "socket.send.buffer.bytes=x",
        "compression.level=13"
    })
    void aWrongValueIsRefusedUnderTheNameThatWasTyped(String given) {
        assertThat(produce("a", "-X", given).expect(2).err()).contains(given.split("=")[0]);
    }

    /** The partitions are those that kcat 1.7.1 chose among seven. */
    @ParameterizedTest
    @CsvSource(textBlock = """
            consistent,        0, 6, 1, 0
            consistent_random, 0, 6, 1,
            murmur2,           6, 5, 0, 2
            murmur2_random,    6, 5, 0,
            fnv1a,             1, 5, 2, 2
            fnv1a_random,      1, 5, 2,
            """)
    void keysGoWhereKcatSendsThem(String partitioner, int first, int second, int third, Integer keyless) {
        broker.growTopic("t", 7);

        produce("key0é:a\nkey7919é:b\nkey15838é:c\nd\n", "-K:", "-X", "partitioner=" + partitioner)
                .expect(0);

        Map<String, Integer> placed = new HashMap<>();
        broker.records("t").forEach(record -> placed.put(record.valueText(), record.partition()));
        assertThat(placed)
                .containsAllEntriesOf(Map.of("a", first, "b", second, "c", third))
                .containsKey("d");
        if (keyless != null) assertThat(placed).containsEntry("d", keyless);
    }

    @Test
    void aBackslashThatKcatWouldKeepIsPointedOut() throws IOException {
        String settings = file("kcat.conf", "client.rack=a\\\\b\nclient.id=corp\\me\n");

        assertThat(produce("a", "-F", settings).expect(0).err())
                .contains("kcat.conf:2: ")
                .hasLineCount(1);
    }
}
