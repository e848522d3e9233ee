package io.sluice.benchmarks.internal.compare;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.benchmarks.internal.load.Sample;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.lang.ProcessBuilder.Redirect;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** A child process that prints samples. It ends when its input does, so a profiler in it can write its report. */
final class WorkerProcess implements AutoCloseable {
    private static final Duration TIME_TO_END = Duration.ofMinutes(1);

    private final Process process;
    private final Writer in;
    private final BufferedReader out;

    WorkerProcess(List<String> command) throws IOException {
        process = new ProcessBuilder(command).redirectError(Redirect.INHERIT).start();
        in = process.outputWriter(UTF_8);
        out = process.inputReader(UTF_8);
    }

    Sample run(Duration length) throws IOException {
        in.write(length.toMillis() + "\n");
        in.flush();
        return nextSample();
    }

    /** Passes on any other output, such as that of a JVM option. */
    Sample nextSample() throws IOException {
        for (String line = out.readLine(); line != null; line = out.readLine()) {
            if (line.startsWith(Sample.PREFIX)) {
                return Sample.parse(line);
            }
            System.out.println(line);
        }
        throw new IOException("A worker ended with status %d; its output is above"
                .formatted(process.onExit().join().exitValue()));
    }

    @Override
    public void close() throws IOException {
        CompletableFuture.delayedExecutor(TIME_TO_END.toSeconds(), TimeUnit.SECONDS)
                .execute(process.toHandle()::destroyForcibly);
        in.close();
        out.lines().forEach(System.out::println);
        process.onExit().join();
    }
}
