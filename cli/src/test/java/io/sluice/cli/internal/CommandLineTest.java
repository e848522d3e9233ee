package io.sluice.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.StoredRecord;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CommandLineTest extends WithBroker {
    @ParameterizedTest
    @ValueSource(strings = {"produce", "check", "perf", "broker", "completion"})
    void everyCommandHasHelpWithExamples(String command) {
        assertThat(Run.of(command, "--help").expect(0).out()).contains("Usage: sluice " + command, "Example");
        assertThat(Run.of("--help").expect(0).out()).contains("\n  " + command + " ");
    }

    @Test
    void versionComesFromTheBuild() {
        assertThat(Run.of("--version").expect(0).out()).matches("sluice \\d+\\.\\d+\\.\\d+\\S*\n");
    }

    @Test
    void noCommandIsWrongUsage() {
        assertThat(Run.of().expect(2).err()).contains("Usage: sluice");
        assertThat(Run.of("produse").expect(2).err()).contains("produse", "sluice --help");
    }

    @Test
    void bashCompletesOptions() throws Exception {
        String script = file("completion", Run.of("completion").expect(0).out());
        Process bash = new ProcessBuilder(
                        "bash",
                        "-c",
                        "source \"$0\"; COMP_LINE='sluice produce --key-f'; COMP_WORDS=($COMP_LINE); COMP_CWORD=2; _complete_sluice; echo \"${COMPREPLY[*]}\"",
                        script)
                .start();
        assertThat(new String(bash.getInputStream().readAllBytes(), UTF_8)).isEqualTo("--key-field\n");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --bogus                                     | Unknown option
            no-such-file                                | no-such-file does not exist
            .                                           | is a directory
            -z brotli                                   | compression.type
            -X acks                                     | NAME=VALUE
            -X partitioner=crc32                        | murmur2_random
            -p -2                                       | --partition
            -c 0                                        | --count
            --format xml                                | --format
            --format text --key-field id                | need --format json
            --format json -K :                          | --key-field
            --timestamp-unit s                          | needs --timestamp-field
            --property parse.key=yes                    | true or false
            --property parse.key=true -K :              | not both
            --property parse.key=true --property key.separator= | key.separator has 0 bytes
            --property parse.headers=true --property headers.separator=* | regular expression
            --line-reader com.example.Reader            | --format envelope
            --transactional --acks 1                    | needs idempotence
            """)
    void wrongUsageExitsWith2AndSendsNothing(String arguments, String message) {
        assertThat(produce("a\n", arguments.split(" ")).expect(2).err()).contains(message);
        assertThat(stored()).isEmpty();
    }

    @Test
    void anAddressNeedsATopic() {
        assertThat(Run.of("produce", "-b", broker.bootstrapServers()).expect(2).err())
                .contains("--topic");
    }

    @Test
    void aSettingsFileWithoutAnAddressDoesNotLeadToTheEmbeddedBroker() throws IOException {
        assertThat(Run.of("produce", "-F", file("p", "bootstrap.server=oops:1"))
                        .expect(2)
                        .err())
                .contains("No address");
    }

    @Test
    void aMisplacedPasswordIsNotEchoed() {
        assertThat(Run.of("check", "sasl.password=hunter2").expect(2).err())
                .contains("sasl.password")
                .doesNotContain("hunter2");
        assertThat(Run.of("check", "-X", "hunter2").expect(2).err()).doesNotContain("hunter2");
    }

    @Test
    void laterSpellingsOverrideEarlierOnes() throws IOException {
        String settings = file(
                "kcat.conf",
                "\uFEFFmetadata.broker.list=" + broker.bootstrapServers() + " \r\ncompression.codec=gzip\r\n");
        byte[] input = "a".repeat(500).getBytes(UTF_8);
        Run.of(input, "produce", "-t", "t", "-F", settings).expect(0);
        Run.of(
                        input,
                        "produce",
                        "-t",
                        "t",
                        "--producer.config",
                        settings,
                        "--producer-property",
                        "topic.compression.type=lz4")
                .expect(0);
        Run.of(
                        input,
                        "produce",
                        "-t",
                        "t",
                        "--command-config",
                        settings,
                        "--command-property",
                        "compression.type=lz4",
                        "-z",
                        "zstd")
                .expect(0);
        produce("a".repeat(500), "--compression-codec", "--sync").expect(0);

        assertThat(broker.records("t"))
                .extracting(StoredRecord::compression)
                .containsExactly("gzip", "lz4", "zstd", "gzip");
    }

    @Test
    void completionOffersValuesAsTheHelpSpellsThem() {
        assertThat(Run.of("completion").expect(0).out())
                .contains("\"envelope\"", "\"ms\"", "\"range\"")
                .doesNotContainPattern("_option_args=\\(\"[A-Z]");
    }
}
