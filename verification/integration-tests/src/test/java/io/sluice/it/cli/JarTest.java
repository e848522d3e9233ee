package io.sluice.it.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JarTest {
    @TempDir
    Path folder;

    @Test
    void copiedOutOfTheCheckoutItRuns() throws Exception {
        Path copy = Files.copy(Program.JAR, folder.resolve("a copy.jar"));

        Program run = Program.run(Program.jar(copy, "produce", "-z", "zstd").directory(folder.toFile()), "a\nb\n");

        assertThat(run.expect(0).out()).startsWith("Sent 2 records");
        assertThat(run.err()).contains("embedded mini-broker").hasLineCount(1);
    }

    @Test
    void aLineLargerThanTheHeapIsRefusedAndTheNextIsSent() throws Exception {
        Path input = folder.resolve("long.txt");
        try (var file = new RandomAccessFile(input.toFile(), "rw")) {
            file.seek(200 << 20);
            file.writeBytes("\nshort\n");
        }

        Program run = Program.run(Program.sluice("produce", input.toString()), "");

        assertThat(run.expect(1).out()).contains("Sent 1 record ", "1 LINE_TOO_LONG");
        assertThat(run.err()).contains("long.txt:1: the line is longer than");
    }
}
