package io.sluice.it.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.realkafka.internal.KafkaTools;
import io.sluice.realkafka.internal.RealKafka;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What {@code sluice produce} leaves in real Kafka, beside the tools whose flags it takes. A character is a byte. */
class SameRecordsTest {
    private static final String OTHER_SCRIPTS = new String("ключ 値 🙂".getBytes(UTF_8), ISO_8859_1);
    private static final String BYTE_ORDER_MARK = "\u00ef\u00bb\u00bf";
    private static final String REPLACEMENT = "\u00ef\u00bf\u00bd";

    private final RealKafka kafka = RealKafka.shared();

    private enum Tool {
        SLUICE,
        CONSOLE,
        KCAT
    }

    private ProcessBuilder command(Tool tool, String topic, String... flags) {
        String address = kafka.bootstrapServers();
        ProcessBuilder command = switch (tool) {
            case SLUICE -> Program.sluice("produce", "--bootstrap-server", address, "--topic", topic);
            case CONSOLE -> KafkaTools.command("ConsoleProducer", "--bootstrap-server", address, "--topic", topic);
            case KCAT -> Program.kcat("-b", address, "-t", topic);
        };
        command.command().addAll(List.of(flags));
        return command;
    }

    private List<String> leftBy(Tool tool, int exitCode, String input, String... flags)
            throws IOException, InterruptedException {
        String topic = kafka.topics().fresh("cli", 1);
        Program.run(command(tool, topic, flags), input).expect(exitCode);
        return kafka.topics().read(topic).stream()
                .map(SameRecordsTest::describe)
                .toList();
    }

    private List<String> leftBySluiceAnd(Tool other, String input, String... flags)
            throws IOException, InterruptedException {
        List<String> theirs = leftBy(other, 0, input, flags);
        assertThat(leftBy(Tool.SLUICE, 0, input, flags)).isEqualTo(theirs);
        return theirs;
    }

    /** As {@code key|value|header=value|...}. */
    private static String describe(ConsumerRecord<byte[], byte[]> record) {
        StringBuilder text = new StringBuilder(text(record.key()) + "|" + text(record.value()));
        for (Header header : record.headers()) {
            text.append('|').append(header.key()).append('=').append(text(header.value()));
        }
        return text.toString();
    }

    private static String text(byte[] bytes) {
        return bytes == null ? "<null>" : new String(bytes, ISO_8859_1);
    }

    @Test
    void allThreeAgreeOnKeysAndValuesAndTheConsoleProducerOnPartitions() throws Exception {
        List<String> lines = new ArrayList<>(List.of(OTHER_SCRIPTS + ":" + OTHER_SCRIPTS, "k: a:b ", "k:", ":v"));
        IntStream.range(0, 50).forEach(i -> lines.add(i + ":" + i));
        String input = String.join("\n", lines);
        String[] flags = {"--property", "parse.key=true", "--property", "key.separator=:", "--compression-codec", "zstd"
        };
        String ours = kafka.topics().fresh("cli", 5);
        String theirs = kafka.topics().fresh("cli", 5);

        Program.run(command(Tool.SLUICE, ours, flags), input).expect(0);
        Program.run(command(Tool.CONSOLE, theirs, flags), input).expect(0);

        var byConsole = kafka.topics().read(theirs);
        assertThat(kafka.topics().read(ours).stream().map(record -> record.partition() + describe(record)))
                .isEqualTo(byConsole.stream()
                        .map(record -> record.partition() + describe(record))
                        .toList());
        assertThat(leftBySluiceAnd(Tool.KCAT, input, "-P", "-K:", "-z", "lz4"))
                .hasSize(lines.size())
                .containsExactlyInAnyOrderElementsOf(
                        byConsole.stream().map(SameRecordsTest::describe).toList());
    }

    @Test
    void theConsoleProducersHeadersNullsAndLeniency() throws Exception {
        String input = "a:1,b:NIL,a:x:y\tk\tv\tw\r\nNIL\tNIL\tNIL\nbare\tk\t\nonly a value\n\nh:\tvalue\n";

        assertThat(leftBySluiceAnd(
                        Tool.CONSOLE,
                        input,
                        "--sync",
                        "--reader-property",
                        "parse.key=true",
                        "--reader-property",
                        "parse.headers=true",
                        "--reader-property",
                        "null.marker=NIL",
                        "--reader-property",
                        "ignore.error=true",
                        "--command-property",
                        "linger.ms=0"))
                .containsExactly(
                        "k|v\tw|a=1|b=<null>|a=x:y",
                        "<null>|<null>",
                        "k||bare=<null>",
                        "<null>|only a value",
                        "<null>|",
                        "<null>|value|h=");
    }

    @Test
    void kcatsHeadersNullsAndDelimiters() throws Exception {
        assertThat(leftBySluiceAnd(
                        Tool.KCAT,
                        "k=v\nw;;k=;=v;bare;\u00ff=\u0000",
                        "-P",
                        "-p",
                        "0",
                        "-D",
                        ";",
                        "-K=",
                        "-Z",
                        "-k",
                        "else",
                        "-H",
                        "a=1",
                        "-H",
                        "b",
                        "-H",
                        "c=",
                        "-X",
                        "acks=all"))
                .hasSize(5)
                .startsWith("k|v\nw|a=1|b=<null>|c=", "k|<null>|a=1|b=<null>|c=");
    }

    @Test
    void kcatsFilesWholeAndByLine(@TempDir Path folder) throws Exception {
        String file = Files.writeString(folder.resolve("two.txt"), "a\n\nb\n").toString();

        assertThat(leftBySluiceAnd(Tool.KCAT, "", "-P", file)).containsExactly("<null>|a\n\nb\n");
        assertThat(leftBySluiceAnd(Tool.KCAT, "", "-P", "-l", file)).containsExactly("<null>|a", "<null>|b");
    }

    @Test
    void whatKcatPrintsIsReplayed() throws Exception {
        String source = kafka.topics().fresh("cli", 1);
        String copy = kafka.topics().fresh("cli", 1);
        StringBuilder everyByte = new StringBuilder();
        IntStream.range(0, 256).forEach(b -> everyByte.append((char) b));
        String input = "k::" + everyByte + "@@" + OTHER_SCRIPTS + "::\"\\@@tombstone::@@keyless";
        Program.run(command(Tool.KCAT, source, "-P", "-D@@", "-K::", "-Z", "-H", "a=1", "-H", "a"), input)
                .expect(0);

        Program printed = Program.run(command(Tool.KCAT, source, "-C", "-e", "-J", "-X", "fetch.wait.max.ms=20"), "");
        Program.run(
                        command(Tool.SLUICE, copy, "--format", "envelope"),
                        printed.expect(0).out())
                .expect(0);

        assertThat(kafka.topics().read(copy).stream().map(record -> record.timestamp() + describe(record)))
                .hasSize(4)
                .isEqualTo(kafka.topics().read(source).stream()
                        .map(record -> record.timestamp() + describe(record))
                        .toList());
    }

    @Test
    void intendedDifferencesInBytes() throws Exception {
        String input = BYTE_ORDER_MARK + "a\r\nb\rc\n\u00ff\n";

        assertThat(leftBy(Tool.SLUICE, 0, input)).containsExactly("<null>|a", "<null>|b\rc", "<null>|\u00ff");
        assertThat(leftBy(Tool.CONSOLE, 0, input))
                .containsExactly("<null>|" + BYTE_ORDER_MARK + "a", "<null>|b", "<null>|c", "<null>|" + REPLACEMENT);
        assertThat(leftBySluiceAnd(Tool.KCAT, input, "-P", "-D", "\\n"))
                .containsExactly("<null>|" + BYTE_ORDER_MARK + "a\r", "<null>|b\rc", "<null>|\u00ff");
    }

    @Test
    void intendedDifferencesInFailures() throws Exception {
        String tooLarge = "x".repeat(2 << 20) + "\nsmall\n";
        String keyless = "a\t1\nno key\nb\t2\n";

        assertThat(leftBy(Tool.SLUICE, 1, tooLarge)).containsExactly("<null>|small");
        assertThat(leftBy(Tool.CONSOLE, 0, tooLarge)).containsExactly("<null>|small");
        assertThat(leftBy(Tool.SLUICE, 1, keyless, "--property", "parse.key=true"))
                .containsExactly("a|1", "b|2");
        assertThat(leftBy(Tool.CONSOLE, 1, keyless, "--property", "parse.key=true"))
                .containsExactly("a|1");
    }
}
