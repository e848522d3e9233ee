package io.sluice.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.Api;
import io.sluice.broker.StoredRecord;
import java.nio.file.Path;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PerfTest extends WithBroker {
    @Test
    void itTakesApachesFlagsAndPrintsItsSummaryLine() {
        Run run = Run.of(
                        "perf",
                        "--topic",
                        "t",
                        "--num-records",
                        "300",
                        "--record-size",
                        "50",
                        "--throughput",
                        "-1",
                        "--warmup-records",
                        "100",
                        "--print-metrics",
                        "--producer-props",
                        "bootstrap.servers=" + broker.bootstrapServers(),
                        "acks=all",
                        "--command-property",
                        "linger.ms=1",
                        "compression.type=gzip")
                .expect(0);

        assertThat(run.out())
                .containsPattern(
                        "(?m)^300 records sent, [\\d.]+ records/sec \\([\\d.]+ MB/sec\\), [\\d.]+ ms avg latency, [\\d.]+ ms max latency, "
                                + "\\d+ ms 50th, \\d+ ms 95th, \\d+ ms 99th, \\d+ ms 99.9th.$")
                .contains("200 steady state records sent", "us per record", "producer-metrics:record-send-total");
        assertThat(broker.values("t"))
                .hasSize(300)
                .doesNotHaveDuplicates()
                .allMatch(value -> value.matches("[A-Z]{50}"));
        assertThat(broker.records("t").get(0).compression()).isEqualTo("gzip");
    }

    @Test
    void keysCountersAndTransactions() {
        Run.of(line(
                        "perf",
                        "--num-records",
                        "3",
                        "--payload-monotonic",
                        "--key-distribution",
                        "range",
                        "--record-key-range",
                        "2",
                        "--transaction-duration-ms",
                        "60000"))
                .expect(0);

        assertThat(stored()).containsExactly("0|0", "1|1", "0|2");
        assertThat(broker.requestCount(Api.END_TXN)).isEqualTo(1);
    }

    @Test
    void aStallCountsAgainstEveryRecordThatWasDueDuringIt() {
        // The buffer holds about one record, so all the others are held up before they are sent.
        broker.onNext(Api.PRODUCE).delay(Duration.ofMillis(600));
        Run run = Run.of(line(
                        "perf",
                        "--num-records",
                        "20",
                        "--throughput",
                        "1000",
                        "--record-size",
                        "100000",
                        "-X",
                        "buffer.memory=250000"))
                .expect(0);

        Matcher median =
                Pattern.compile("intended send time, ms: p50 ([\\d.]+)").matcher(run.out());
        assertThat(median.find()).isTrue();
        assertThat(Double.parseDouble(median.group(1))).isGreaterThan(500);
    }

    @Test
    void aFailedRecordIsNotHidden() {
        broker.configureTopic("t", "max.message.bytes", "100");

        assertThat(Run.of(line("perf", "--num-records", "1", "--record-size", "200"))
                        .expect(1)
                        .err())
                .contains("1 record failed", "TOO_LARGE");
    }

    @Test
    void aSweepTriesEachCombinationAndDrawsIt() throws Exception {
        Path chart = folder.resolve("chart.svg");
        String payloads = file("payloads", "\uFEFFfirst payload\r\n\r\nsecond payload");
        Run run = Run.of(line(
                        "perf",
                        "--payload-file",
                        payloads,
                        "--num-records",
                        "200",
                        "--sweep",
                        "--svg",
                        chart.toString(),
                        "--sweep-codecs",
                        "none,GZIP",
                        "--sweep-batch-sizes",
                        "1000,16384",
                        "--sweep-lingers",
                        "5"))
                .expect(0);

        assertThat(run.out())
                .containsPattern("1 +none +1000 +5 .* 100%")
                .containsPattern("4 +gzip +16384 +5 ")
                .contains(" *\n");
        assertThat(broker.values("t")).containsOnly("first payload", "second payload");
        assertThat(broker.records("t")).extracting(StoredRecord::compression).contains("none", "gzip");
        var svg = DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(chart.toFile());
        assertThat(svg.getElementsByTagName("circle").getLength())
                .as("each run in the plot and in the key")
                .isEqualTo(8);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "--throughput 0",
                "--num-records 0",
                "--record-size 1 --payload-monotonic",
                "--key-distribution random",
                "--num-records 5 --warmup-records 5",
                "--record-size 2147483647",
                "--sweep --sweep-codecs none,brotli"
            })
    void wrongUsageSendsNothing(String arguments) {
        Run.of(line("perf", arguments.split(" "))).expect(2);

        assertThat(stored()).isEmpty();
    }
}
