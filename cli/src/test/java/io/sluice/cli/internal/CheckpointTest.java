package io.sluice.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CheckpointTest extends WithBroker {
    @Test
    void theSameCommandSendsOnlyWhatIsLeft() throws IOException {
        String first = file("first.txt", "\uFEFFa\r\nb\r\nc\r\n");
        String second = file("second.txt", "d\ne\n");

        resume("-c", "1", first, second).expect(0);
        resume("-c", "3", first, second).expect(0);
        Run third = resume(first, second).expect(0);
        resume(first, second).expect(0);
        Files.writeString(Path.of(second), "f\n", StandardOpenOption.APPEND);
        resume(first, second).expect(0);

        assertThat(broker.values("t", 0)).containsExactly("a", "b", "c", "d", "e", "f");
        assertThat(third.err()).contains("Going on after " + second + ":1");
        assertThat(Files.readString(checkpoint())).startsWith("1 sluice checkpoint\n");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aLargeFileGoesOnInTheMiddle(boolean compressed) throws IOException {
        List<String> lines =
                IntStream.range(0, 60_000).mapToObj(i -> "line " + i).toList();
        Path input = folder.resolve("input");
        try (OutputStream plain = Files.newOutputStream(input);
                OutputStream out = compressed ? new GZIPOutputStream(plain) : plain) {
            out.write(String.join("\n", lines).getBytes(UTF_8));
        }

        resume("-c", "45000", input.toString()).expect(0);
        resume(input.toString()).expect(0);

        assertThat(broker.values("t", 0).equals(lines)).isTrue();
    }

    @Test
    void linesThatFailInAnOutageAreNotPassedOver() throws IOException {
        String input = file("input.txt", "a\nb\nc\n");
        String failed = folder.resolve("failed.jsonl").toString();
        resume("-c", "1", "--failed", failed, input).expect(0);
        broker.nodes().get(0).stop();

        Run outage = resume("-X", "delivery.timeout.ms=200", "--failed", failed, input)
                .expect(1);
        broker.nodes().get(0).start();
        resume("--failed", failed, input).expect(0);

        assertThat(outage.out()).contains("The same command goes on after " + input + ":1");
        assertThat(broker.values("t", 0)).containsExactly("a", "b", "c");
        assertThat(Path.of(failed)).isEmptyFile();
    }

    @Test
    void aBadLineIsPassedOnlyOnceItIsKept() throws IOException {
        String failed = folder.resolve("failed.jsonl").toString();

        assertThat(resume("--format", "json", file("one.json", "{}\nbad\n"))
                        .expect(1)
                        .out())
                .contains("--failed");
        Files.delete(checkpoint());
        String input = file("input.jsonl", "{\"a\":1}\nbad\n{\"a\":3}\nworse\n");
        resume("--format", "json", "-c", "2", "--failed", failed, input).expect(1);
        Files.writeString(Path.of(failed), "{\"version\":1,\"raw\":\"{cut off by a kill}", StandardOpenOption.APPEND);
        resume("--format", "json", "--failed", failed, input).expect(1);
        resume("--format", "json", "--failed", failed, input).expect(0);

        assertThat(broker.values("t", 0)).containsExactly("{}", "{\"a\":1}", "{\"a\":3}");
        assertThat(Files.readAllLines(Path.of(failed)))
                .satisfiesExactly(
                        line -> assertThat(line).endsWith("\"raw\":\"bad\"}"),
                        line -> assertThat(line)
                                .startsWith("{\"version\":1,\"reason")
                                .endsWith("\"raw\":\"worse\"}"));
    }

    @Test
    void aCheckpointOfOtherInputIsRefused() throws IOException {
        String input = file("input.txt", "a\nb\nc\n");
        resume("-c", "2", input).expect(0);

        assertThat(resume(file("other.txt", "a\nb\nc\n")).expect(2).err()).contains("checkpoint of other input");
        assertThat(resume("-t", "u", input).expect(2).err()).contains("another topic");
        assertThat(resume(file("input.txt", "a\nx\nc\n")).expect(1).err()).contains("up to line 2 it is not what");
        assertThat(resume(input).out()).doesNotContain("goes on");
        assertThat(resume(file("input.txt", "a\n")).expect(1).err()).contains("up to line 2 it is not what");
        assertThat(broker.values("t", 0)).containsExactly("a", "b");
    }

    @Test
    void aFileThatWasReplacedByALookalikeIsRefused() throws IOException {
        String earlier = file("earlier.txt", "1\n");
        String input = file("input.txt", "id,v\nB1,a\nEND\n");
        resume(earlier, input).expect(0);

        assertThat(resume(earlier, file("input.txt", "id,v\nB3,c\nEND\n"))
                        .expect(2)
                        .err())
                .contains("input.txt as it was");
        assertThat(resume(file("earlier.txt", "2\n"), input).expect(2).err()).contains("earlier.txt as it was");
    }

    @Test
    void theCheckpointHarmsNoOtherFile() throws IOException {
        String input = file("checkpoint.new", "a\n");
        resume(input).expect(0);
        Files.writeString(checkpoint(), Files.readString(checkpoint()).replace("\n", "  \r\n"));
        resume(input).expect(0);

        assertThat(Path.of(input)).hasContent("a");
        assertThat(resume("--failed", folder + "/./checkpoint", input).expect(2).err())
                .contains("a file of their own");
        assertThat(broker.values("t", 0)).containsExactly("a");
    }

    @Test
    void whatCannotBeResumedIsRefused() throws IOException {
        String input = file("input.txt", "a\n");

        assertThat(resume().expect(2).err()).contains("--checkpoint needs files");
        assertThat(resume("--transactional", input).expect(2).err()).contains("transaction");
        Files.writeString(checkpoint(), "2 sluice checkpoint\n");
        assertThat(resume(input).expect(2).err()).contains("version 2");
        Files.writeString(checkpoint(), "1 sluice checkpoint\nline=x");
        assertThat(resume(input).expect(2).err()).contains("is damaged");
        Files.writeString(checkpoint(), "my notes");
        assertThat(resume(input).expect(2).err()).contains("is not a checkpoint");
        assertThat(checkpoint()).hasContent("my notes");
    }

    private Path checkpoint() {
        return folder.resolve("checkpoint");
    }

    private Run resume(String... more) {
        return produce(
                "",
                Stream.concat(Stream.of("--checkpoint", checkpoint().toString()), Stream.of(more))
                        .toArray(String[]::new));
    }
}
