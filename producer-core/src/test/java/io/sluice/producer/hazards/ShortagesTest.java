package io.sluice.producer.hazards;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Real shortages, each inside a JVM of its own that runs under low limits. */
@EnabledOnOs(OS.LINUX)
class ShortagesTest extends Story {
    /** With stacks this large, the JVM itself still finds room when no further thread does. */
    private static final List<String> OPTIONS = List.of(
            "-Xmx64m",
            "-Xss128m",
            "-XX:MaxDirectMemorySize=2m",
            "-XX:-MaxFDLimit",
            "-Xlog:disable",
            "-XX:CompressedClassSpaceSize=64m");

    private static final String LIMITS = "ulimit -v 8000000 && ulimit -n 300";

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({
        "threads, false, compression.type=lz4",
        "threads, true, compression.type=none",
        "descriptors, false, compression.type=none",
        "descriptors, true, compression.type=none",
        "direct, false, compression.type=zstd"
    })
    void aShortageIsWaitedOut(String resource, boolean spools, String setting) throws Exception {
        List<String> settings = new ArrayList<>(List.of(setting));
        if (spools) settings.add("spool.dir=" + folder.resolve("spool"));

        assertDelivered(run(resource, settings));
    }

    /** At this level zstd wants more native memory than is left. A full batch is compressed by its caller at first. */
    @Test
    void aCodecThatCannotGetNativeMemoryIsWaitedFor() throws Exception {
        assertDelivered(
                run("threads", List.of("compression.type=zstd", "compression.zstd.level=20", "batch.size=150")));
    }

    @Test
    void closeNeedsNoNewThread() throws Exception {
        assertThat(run("threads-for-good", List.of("compression.type=lz4"))).isEqualTo(Starved.RECORDS);
    }

    private void assertDelivered(int succeeded) {
        assertThat(succeeded).isEqualTo(Starved.RECORDS);
        assertThat(log())
                .isEqualTo(IntStream.range(0, Starved.RECORDS)
                        .mapToObj(i -> "record " + i)
                        .toList());
    }

    private int run(String resource, List<String> settings) throws IOException, InterruptedException {
        List<String> arguments = new ArrayList<>(List.of(resource, "bootstrap.servers=" + broker.bootstrapServers()));
        arguments.addAll(settings);
        return Integer.parseInt(
                ChildJvm.runLimited(LIMITS, folder, OPTIONS, Starved.class, arguments.toArray(String[]::new)));
    }
}
