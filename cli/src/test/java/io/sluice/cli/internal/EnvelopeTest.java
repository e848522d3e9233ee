package io.sluice.cli.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.Api;
import io.sluice.broker.Fault;
import io.sluice.broker.KafkaError;
import io.sluice.broker.StoredRecord;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EnvelopeTest extends WithBroker {
    @Test
    void whatKcatPrintsIsReplayedWithItsRawBytes() {
        broker.createTopic("own", 3);
        byte[] envelope = """
                {"topic":"own","partition":2,"offset":9,"tstype":"create","ts":1700000000123,"broker":1,\
                "headers":["a","1","a",null],"key":"\\u00e9\\ud83d\\udc80","payload":"\u00ff\\u0000\u00c3\u00a9"}
                """.getBytes(ISO_8859_1);
        Run.of(envelope, "produce", "-b", broker.bootstrapServers(), "--format", "envelope")
                .expect(0);

        StoredRecord record = broker.records("own", 2).get(0);
        assertThat(record.value()).containsExactly(0xFF, 0, 0xC3, 0xA9);
        assertThat(record.keyText()).isEqualTo("é💀");
        assertThat(record.headers()).hasToString("[a=1, a=null]");
        assertThat(record.timestamp()).isEqualTo(1_700_000_000_123L);
    }

    @Test
    void anotherTopicChoosesItsOwnPartitions() {
        produce(
                        "{\"topic\":\"own\",\"partition\":7,\"headers\":{\"h\":\"v\"},\"key\":\"k\",\"payload\":null}",
                        "--format",
                        "envelope")
                .expect(0);

        assertThat(stored()).containsExactly("k|null[h=v]");
    }

    @Test
    void soDoesTheSameTopicWhenItIsNamedSinceItMayHaveFewer() {
        produce("{\"topic\":\"t\",\"partition\":7,\"payload\":\"v\"}", "--format", "envelope")
                .expect(0);

        assertThat(stored()).containsExactly("null|v");
    }

    @Test
    void wholeNumbersMayHaveAPointOrQuotes() {
        produce("{\"partition\":\"0\",\"ts\":1700000000123.0,\"payload\":\"v\"}", "--format", "envelope")
                .expect(0);

        assertThat(broker.records("t").get(0).timestamp()).isEqualTo(1_700_000_000_123L);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"key":"k","value":"v"}                 | no 'payload'
            {"version":2,"payload":"v"}             | use a newer one
            {"payload":{"a":1}}                     | must be a string or null
            {"payload":"a","payload":"b"}           | Duplicate
            {"payload":"v","headers":["odd"]}       | names and values in turn
            {"payload":"v","partition":4294967296}  | 'partition' must be
            {"payload":"!","encoding":"base64"}     | says base64
            [1]                                     | JSON object
            """)
    void aBadEnvelopeIsRefused(String line, String cause) {
        assertThat(produce(line, "--format", "envelope").expect(1).err()).contains("<stdin>:1: ", cause);
        assertThat(stored()).isEmpty();
    }

    @Test
    void failedRecordsComeBackWhole() throws IOException {
        Path failed = folder.resolve("failed.jsonl");
        byte[] input = "k\u00ff:\u0000\u00fe\"\n:text \u00c3\u00a9\\\n".getBytes(ISO_8859_1);
        Fault refusal = broker.onEvery(Api.PRODUCE).failWith(KafkaError.INVALID_RECORD);
        Run.of(input, line("produce", "-K:", "-Z", "-H", "h=1", "-H", "n", "--failed", failed.toString()))
                .expect(1);
        assertThat(Files.readAllLines(failed))
                .hasSize(2)
                .allMatch(line ->
                        line.startsWith("{\"version\":1,\"reason\":\"INVALID_RECORD\",\"delivery\":\"NOT_WRITTEN\""));

        refusal.clear();
        Run.of("produce", "-b", broker.bootstrapServers(), "--format", "envelope", failed.toString())
                .expect(0);

        List<StoredRecord> records = broker.records("t");
        assertThat(records.get(0).key()).containsExactly('k', 0xFF);
        assertThat(records.get(0).value()).containsExactly(0, 0xFE, '"');
        assertThat(records.get(0).headers()).hasToString("[h=1, n=null]");
        assertThat(stored().get(1)).isEqualTo("null|text é\\[h=1, n=null]");
    }

    @Test
    void aFileOfFormat1IsReadWhole() throws URISyntaxException {
        Path stored =
                Path.of(EnvelopeTest.class.getResource("/stored/failed-1.jsonl").toURI());

        Run.of("produce", "-b", broker.bootstrapServers(), "--format", "envelope", stored.toString())
                .expect(0);

        List<StoredRecord> records = broker.records("t");
        assertThat(records)
                .hasSize(3)
                .allSatisfy(record -> assertThat(record.headers()).hasToString("[h=1, n=null]"));
        assertThat(stored().get(0)).startsWith("k|{\"é💀\": \"\\\t</x>\"}");
        assertThat(records.get(1).key()).containsExactly(0xFF);
        assertThat(records.get(1).value()).containsExactly(0xFE, 1);
        assertThat(records.get(2).value()).isEqualTo(new byte[40]);
    }

    @Test
    void everyCharacterComesBackAsItWas() {
        String failed = folder.resolve("failed.jsonl").toString();
        StringBuilder text = new StringBuilder("</💀");
        for (char c = 0; c < Character.MIN_SURROGATE; c++) text.append(c);
        Fault refusal = broker.onEvery(Api.PRODUCE).failWith(KafkaError.INVALID_RECORD);
        produce(text.toString(), "--format", "whole", "--failed", failed).expect(1);

        refusal.clear();
        produce("", "--format", "envelope", failed).expect(0);

        assertThat(Path.of(failed)).content().doesNotContain("base64");
        assertThat(broker.values("t")).containsExactly(text.toString());
    }

    @Test
    void aLineOverTheLimitIsKeptAndCanBeSentUnderAHigherOne() {
        String failed = folder.resolve("failed.jsonl").toString();
        String longLine = "0123456789".repeat(50_000);
        Run run = produce("a\r\n" + longLine + "\r\nb\r\n", "-X", "max.request.size=1000", "--failed", failed)
                .expect(1);
        assertThat(run.err()).contains("<stdin>:2: the line is longer than 8,000 bytes");

        produce("", "--format", "envelope", failed).expect(0);
        assertThat(broker.values("t")).containsExactly("a", "b", longLine);
    }

    @Test
    void anUnparsableLineIsKeptButNeverSentByAccident() throws IOException {
        Path failed = folder.resolve("failed.jsonl");
        produce("oops\n", "--format", "json", "--failed", failed.toString()).expect(1);
        assertThat(Files.readString(failed)).contains("\"reason\":\"UNPARSABLE\"", "\"line\":1,\"raw\":\"oops\"");

        assertThat(produce("", "--format", "envelope", failed.toString())
                        .expect(1)
                        .err())
                .contains("mend what is in 'raw'");
    }

    @Test
    void earlierFailuresAreNotOverwritten() throws IOException {
        String file = file("failed.jsonl", "precious");
        assertThat(produce("", file, "--failed", file).expect(2).err()).contains("never overwrites");
        assertThat(Path.of(file)).hasContent("precious");
    }

    @Test
    void aStrayByteIsNamedAsItIsInTheFile() {
        assertThat(produce("{“payload”:\"a\"}", "--format", "envelope")
                        .expect(1)
                        .err())
                .contains("column 2: Unexpected character (byte 0xe2)");
    }
}
