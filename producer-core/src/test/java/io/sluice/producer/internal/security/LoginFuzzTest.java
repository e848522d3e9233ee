package io.sluice.producer.internal.security;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A short, seeded run of {@link LoginTarget}. {@code -Dsluice.fuzz.seconds=600} makes it long, with a new seed. */
class LoginFuzzTest {
    @Test
    @Timeout(value = 1, unit = TimeUnit.DAYS)
    void parsersRefuseBadInputInTheirOwnWay(@TempDir Path seeds) throws IOException, InterruptedException {
        for (String seed : LoginTarget.SEEDS) {
            Files.writeString(seeds.resolve(seed.substring(0, 1)), seed);
        }
        int seconds = Integer.getInteger("sluice.fuzz.seconds", 0);
        Path log = Files.createDirectories(Path.of("target", "fuzz")).resolve("LoginTarget.log");
        ProcessBuilder run = new ProcessBuilder(
                ProcessHandle.current().info().command().orElseThrow(),
                "-Xmx256m",
                "-XX:TieredStopAtLevel=1",
                "com.code_intelligence.jazzer.Jazzer",
                "--target_class=" + LoginTarget.class.getName(),
                "--instrumentation_includes=io.sluice.**:com.grack.**",
                "--custom_hook_includes=io.sluice.**",
                "-timeout=60",
                "-seed=" + (seconds > 0 ? 0 : 1),
                seconds > 0 ? "-max_total_time=" + seconds : "-runs=50000",
                seeds.toString());
        run.environment().put("CLASSPATH", System.getProperty("java.class.path"));
        Process fuzzer = run.directory(log.getParent().toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        if (!fuzzer.waitFor(seconds + 240L, TimeUnit.SECONDS)) fuzzer.destroyForcibly();

        assertThat(fuzzer.waitFor())
                .as("exit status; see %s", log.toAbsolutePath())
                .isZero();
        assertThat(Files.readString(log, ISO_8859_1)).containsPattern("Done \\d+ runs");
    }
}
