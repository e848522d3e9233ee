package io.sluice.broker.internal.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.internal.message.RandomMessages;
import io.sluice.compression.internal.Codec;
import io.sluice.protocol.internal.record.ControlMarker;
import io.sluice.protocol.internal.wire.ApiKey;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs Jazzer on the parsers under a small heap, starting from valid inputs. By default the run is short and seeded. For
 * ten minutes, with a new seed:
 *
 * <pre>mvn test -pl protocol -am -Dtest=FuzzTest -Dsluice.fuzz.seconds=600</pre>
 *
 * Logs, and any input that fails, are left in {@code target/fuzz}.
 */
@Timeout(value = 1, unit = TimeUnit.DAYS)
class FuzzTest {
    private static final int SECONDS = Integer.getInteger("sluice.fuzz.seconds", 0);
    private static final int SHORT_RUN_INPUTS = 60_000;
    private static final int GRACE_SECONDS = 240;

    @TempDir
    Path corpus;

    private int corpusSize;

    @Test
    void parsersFailOnlyByCallingTheirInputMalformed() throws Exception {
        addMessageSeeds();
        addBatchSeeds();
        fuzz(Parsers.class);
    }

    private void addMessageSeeds() throws IOException {
        for (ApiKey api : ApiKey.values()) {
            for (short version : RandomMessages.versionsOf(api)) {
                RandomMessages messages = new RandomMessages(api, version, 1, true);
                addSeed(Parsers.REQUEST, messages.request());
                addSeed(Parsers.RESPONSE, messages.request(), messages.response());
            }
        }
    }

    private void addBatchSeeds() throws IOException {
        Header[] headers = {new RecordHeader("trace", new byte[3]), new RecordHeader("empty", null)};
        SimpleRecord record = new SimpleRecord(1000, new byte[2], new byte[40], headers);
        for (Codec codec : Codec.values()) {
            addSeed(
                    Parsers.BATCH,
                    MemoryRecords.withRecords(Compression.of(codec.configName()).build(), record, record)
                            .buffer());
        }
        addSeed(
                Parsers.BATCH,
                ControlMarker.COMMIT.toBatch(1, (short) 0, 0, 1000).buffer());
    }

    private void addSeed(byte parser, ByteBuffer... parts) throws IOException {
        try (OutputStream file = Files.newOutputStream(corpus.resolve("seed-" + corpusSize++))) {
            file.write(parser);
            for (ByteBuffer part : parts) {
                file.write(part.array(), part.arrayOffset() + part.position(), part.remaining());
            }
        }
    }

    private void fuzz(Class<?> target) throws IOException, InterruptedException {
        Path findings = Files.createDirectories(Path.of("target", "fuzz"));
        Path log = findings.resolve(target.getSimpleName() + ".log");
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx256m",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=" + (SECONDS > 0 ? 4 : 1),
                "-cp",
                System.getProperty("java.class.path"),
                "com.code_intelligence.jazzer.Jazzer",
                "--target_class=" + target.getName(),
                "--instrumentation_includes=io.sluice.**",
                "--custom_hook_includes=io.sluice.**",
                "-max_len=8192",
                "-timeout=60",
                corpus.toString()));
        command.addAll(
                SECONDS > 0 ? List.of("-max_total_time=" + SECONDS) : List.of("-seed=1", "-runs=" + SHORT_RUN_INPUTS));
        Process jazzer = new ProcessBuilder(command)
                .directory(findings.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            assertThat(jazzer.waitFor(SECONDS + GRACE_SECONDS, TimeUnit.SECONDS))
                    .as("Jazzer finished")
                    .isTrue();
        } finally {
            jazzer.destroyForcibly();
        }
        String output = new String(Files.readAllBytes(log), StandardCharsets.UTF_8);
        assertThat(jazzer.exitValue())
                .as("Jazzer's exit status, after%n%s", output.substring(Math.max(0, output.length() - 5000)))
                .isZero();
        assertThat(output).containsPattern("Done \\d+ runs");
    }
}
