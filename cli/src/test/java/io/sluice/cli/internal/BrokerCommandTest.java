package io.sluice.cli.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.InputStream;
import java.nio.channels.Channels;
import org.junit.jupiter.api.Test;

class BrokerCommandTest extends WithBroker {
    @Test
    void itServesUntilCtrlCAndPrintsRecordsSafely() {
        Run served = Run.start(
                Channels.newChannel(InputStream.nullInputStream()),
                "broker",
                "--nodes",
                "2",
                "--port",
                "0",
                "--topic",
                "orders:4",
                "--print");
        try {
            Run.await(() -> served.out().endsWith("\n"));
            String address = served.out().strip().substring("Listening on ".length());
            assertThat(address.split(",")).hasSize(2);
            byte[] input = "k:\u001b[2J\u00ff \u00c3\u00a9\"\\\t\n".getBytes(ISO_8859_1);
            Run.of(input, "produce", "-b", address, "-t", "orders", "-p", "3", "-K:", "-H", "h=\n")
                    .expect(0);
        } finally {
            served.pressCtrlC();
        }

        assertThat(served.expect(130).out()).endsWith("""
                orders-3@0 key="k" header "h"="\\n" value="\\u001b[2J\\xff é\\"\\\\\\t"
                """);
    }

    @Test
    void mistakesAreExplained() {
        assertThat(Run.of("broker", "--port", "0", "--topic", "a:many")
                        .expect(2)
                        .err())
                .contains("NAME:PARTITIONS");
        assertThat(Run.of("broker", "--port", "0", "--topic", "a b").expect(2).err())
                .contains("a b");
        assertThat(Run.of("broker", "--port", "0", "--nodes", "0").expect(2).err())
                .contains("nodes");
        assertThat(Run.of("broker", "--port", "" + broker.node(0).port())
                        .expect(1)
                        .err())
                .contains("cannot listen");
    }
}
