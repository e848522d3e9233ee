package io.sluice.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.Api;
import io.sluice.producer.ProducerInterceptor;
import io.sluice.producer.ProducerRecord;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The account stays exact whichever way records reach the producer, and however many wait at once. */
public class ManyRecordsTest extends WithBroker {
    /** Nothing leaves before the input ends, so more lines wait than a writer has places for. */
    private static final String[] ALL_AT_ONCE = {"--timeout", "60000", "--batch-size", "900000"};

    @Test
    void envelopesForManyTopicsKeepTheirOrder() {
        for (int topic = 0; topic < 40; topic++) broker.createTopic("t" + topic, 1);

        Run run = replay(lines(120, i -> envelope("t" + i % 40, i / 40))).expect(0);

        assertThat(run.out()).contains("Sent 120 records (120 B)");
        for (int topic = 0; topic < 40; topic++) {
            assertThat(broker.values("t" + topic)).containsExactly("0", "1", "2");
            assertThat(run.out()).containsPattern("t" + topic + " +0 +3 +0\\.\\.2");
        }
    }

    @Test
    void thousandsOfWaitingLinesKeepTheirOrderAndOffsets() {
        broker.createTopic("u", 1);

        Run run = replay(envelope("t", 0) + lines(10_000, i -> envelope("u", i)), "--json")
                .expect(0);

        assertThat(run.out()).contains("\"records\":10000,\"firstOffset\":0,\"lastOffset\":9999");
        assertThat(broker.values("u"))
                .isEqualTo(
                        IntStream.range(0, 10_000).mapToObj(Integer::toString).toList());
    }

    @Test
    void thousandsOfWaitingLinesFailInOrderUnderTheirOwnNumbers() throws IOException {
        Path failed = folder.resolve("failed");
        broker.createTopic("u", 1);
        broker.onEvery(Api.PRODUCE).disconnect();
        String input = envelope("t", 1) + lines(10_000, i -> envelope("u", i + 2));

        replay(input, "-X", "retries=0", "--failed", failed.toString()).expect(1);

        List<String> kept = Files.readAllLines(failed).stream()
                .filter(line -> line.contains("\"topic\":\"u\""))
                .toList();
        assertThat(kept).hasSize(10_000);
        for (int i = 0; i < kept.size(); i++) {
            assertThat(kept.get(i)).contains("\"line\":" + (i + 2) + ",", "\"payload\":\"" + (i + 2) + "\"");
        }
    }

    @Test
    void linesAreAccountedForLongAfterTheFirstAreForgotten() {
        broker.configureTopic("t", "max.message.bytes", "300000");
        String input = "ab\n".repeat(140_000) + "x".repeat(400_000) + "\nab\n";

        Run run = produce(input, "--json").expect(1);

        assertThat(run.out()).contains("\"records\":140001,\"bytes\":280002,", "\"lastOffset\":140000");
        assertThat(run.err()).contains("<stdin>:140001: ");
    }

    @Test
    void aFailureReadsTheSameWithAndWithoutSync() {
        broker.configureTopic("t", "max.message.bytes", "500");
        String input = "{\"ts\":1700000000000,\"key\":\"k\",\"payload\":\"" + "x".repeat(600) + "\"}\n";

        String written = produce(input, "--format", "envelope").expect(1).err();

        assertThat(written)
                .contains("Record for t-0 (timestamp 1700000000000, key of 1 B, value of 600 B) is NOT_WRITTEN")
                .isEqualTo(produce(input, "--format", "envelope", "--sync").err());
    }

    @Test
    void theSummaryTellsWhatAnInterceptorMadeOfTheRecords() {
        broker.createTopic("masked", 1);

        Run run = produce("secret\n", "-X", "interceptor.classes=" + Masking.class.getName(), "--json")
                .expect(0);

        assertThat(broker.values("masked")).containsExactly("***");
        assertThat(run.out()).contains("\"bytes\":3,", "\"topic\":\"masked\"");
    }

    public static final class Masking implements ProducerInterceptor<byte[], byte[]> {
        @Override
        public ProducerRecord<byte[], byte[]> onSend(ProducerRecord<byte[], byte[]> record) {
            return new ProducerRecord<>("masked", "***".getBytes(UTF_8));
        }
    }

    private Run replay(String envelopes, String... more) {
        String[] start = {"produce", "-b", broker.bootstrapServers(), "--format", "envelope"};
        return Run.of(
                envelopes.getBytes(UTF_8),
                Stream.of(start, ALL_AT_ONCE, more).flatMap(Stream::of).toArray(String[]::new));
    }

    private static String envelope(String topic, int value) {
        return "{\"topic\":\"" + topic + "\",\"payload\":\"" + value + "\"}\n";
    }

    private static String lines(int count, IntFunction<String> line) {
        return IntStream.range(0, count).mapToObj(line).collect(joining());
    }
}
