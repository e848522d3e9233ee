package io.sluice.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.Api;
import io.sluice.broker.Fault;
import io.sluice.broker.KafkaError;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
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
        assertThat(Files.readString(checkpoint())).startsWith("2 sluice checkpoint\n");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aLargeFileGoesOnInTheMiddle(boolean compressed) throws IOException {
        List<String> lines =
                IntStream.range(0, 60_000).mapToObj(i -> "line " + i).toList();
        Path input = folder.resolve("input");
        try (OutputStream plain = Files.newOutputStream(input);
                OutputStream out = compressed ? new GZIPOutputStream(plain) : plain) {
            out.write((String.join("\n", lines) + (compressed ? "" : "\n")).getBytes(UTF_8));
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
        assertThat(resume(file("input.txt", "a\nx\nc\n")).expect(2).err()).contains("at or before line 2");
        assertThat(resume(file("input.txt", "a\n")).expect(2).err()).contains("at or before line 2");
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
        file("input.txt", "id,v\nB1,a\nEND\n");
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
        Files.writeString(checkpoint(), "3 sluice checkpoint\n");
        assertThat(resume(input).expect(2).err()).contains("version 3");
        Files.writeString(checkpoint(), "1 sluice checkpoint\nline=x");
        assertThat(resume(input).expect(2).err()).contains("is damaged");
        Files.writeString(checkpoint(), "my notes");
        assertThat(resume(input).expect(2).err()).contains("is not a checkpoint");
        assertThat(checkpoint()).hasContent("my notes");
    }

    @Test
    void halfALineIsSentOnlyOnceItIsWhole() throws IOException {
        String log = file("app.log", "one\ntw");

        Run first = resume(log).expect(1);
        append(log, "o\nthree\nfo");
        resume("--unfinished-line", "wait", log).expect(0);
        append(log, "ur\r");
        resume("--unfinished-line", "wait", log).expect(0);
        append(log, "\n");
        resume(log).expect(0);

        assertThat(first.err()).contains(log + ":2 has no line end", "--unfinished-line");
        assertThat(first.out()).contains("nothing from " + log + ":2 on was sent");
        assertThat(broker.values("t", 0)).containsExactly("one", "two", "three", "four");
    }

    @Test
    void aCompleteFileWithoutALastLineEndKeepsItsPlaceInTheOrder() throws IOException {
        String first = file("first.txt", "a;b");
        String second = file("second.txt", "c;");

        resume("-D", ";", first, second).expect(1);
        resume("-D", ";", "--unfinished-line", "send", first, second).expect(0);
        append(first, ";d;");
        resume("-D", ";", first, second).expect(0);

        assertThat(broker.values("t", 0)).containsExactly("a", "b", "c", "d");
    }

    @Test
    void theOtherHalfOfALineThatWasSentIsNotLostInSilence() throws IOException {
        String log = file("app.log", "one\ntw");
        resume("--unfinished-line", "send", log).expect(0);
        append(log, "o\n");

        assertThat(resume(log).expect(2).err()).contains("at or before line 2");
    }

    @Test
    void jsonShowsByItselfWhetherItsLastLineIsWhole() throws IOException {
        String log = file("app.jsonl", "{\"a\":{}");

        resume("--format", "json", log).expect(1);
        append(log, "}");
        resume("--format", "json", log).expect(0);
        append(log, "\r\n12");
        resume("--format", "json", log).expect(1);
        append(log, "3\n");
        resume("--format", "json", log).expect(0);

        assertThat(broker.values("t", 0)).containsExactly("{\"a\":{}}", "123");
    }

    @Test
    void linesAddedToAnEarlierFileDuringARunAreSentByTheNext() throws IOException {
        String empty = file("empty.txt", "");
        String first = file("first.txt", "a\n");
        String second = file("second.txt", "b\n");
        Fault held = broker.onEvery(Api.PRODUCE).failWith(KafkaError.NOT_ENOUGH_REPLICAS);
        Run run = start(empty, first, second);
        held.awaitHit();

        append(empty, "late\n");
        append(first, "later\n");
        held.clear();
        run.expect(0);
        resume(empty, first, second).expect(0);
        resume(empty, first, second).expect(0);

        assertThat(broker.values("t", 0)).containsExactly("a", "b", "late", "later");
    }

    @Test
    void aSecondRunIsRefusedWhileTheFirstGoesOn() throws IOException {
        String input = file("input.txt", "a\n");
        Fault held = broker.onEvery(Api.PRODUCE).failWith(KafkaError.NOT_ENOUGH_REPLICAS);
        Run first = start(input);
        held.awaitHit();

        Path link = Files.createSymbolicLink(folder.resolve("link"), checkpoint());
        assertThat(resume(input).expect(2).err()).contains("in use by another run");
        assertThat(produce("", "--checkpoint", link.toString(), input).expect(2).err())
                .contains("in use by another run");
        held.clear();
        first.expect(0);
        resume(input).expect(0);

        assertThat(broker.values("t", 0)).containsExactly("a");
    }

    @Test
    void aCheckpointThatWasEmptiedOrCutShortIsRefused() throws IOException {
        String input = file("input.txt", "a\n");
        resume(input).expect(0);
        String whole = Files.readString(checkpoint()).strip();

        Files.writeString(checkpoint(), "");
        assertThat(resume(input).expect(2).err()).contains("is empty");
        for (int kept = 1; kept < whole.length(); kept += 7) {
            Files.writeString(checkpoint(), whole.substring(0, kept));
            resume(input).expect(2);
        }

        assertThat(broker.values("t", 0)).containsExactly("a");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void anEditInTheMiddleOfSettledInputIsRefusedBeforeAnythingIsSent(int edited) throws IOException {
        String padding = ("x".repeat(999) + "\n").repeat(300);
        String[] files = {file("0", padding + "old\n" + padding), file("1", padding + "old\n" + padding)};
        resume(files).expect(0);

        file(Integer.toString(edited), padding + "new\n" + padding);
        append(files[0], "more\n");

        assertThat(resume(files).expect(2).err()).contains(files[edited] + " as it was before it changed");
        assertThat(broker.records("t")).hasSize(2 * 601);
    }

    @Test
    void aLineThatIsTooLongIsKeptPassedAndGuardedToo() throws IOException {
        String failed = folder.resolve("failed.jsonl").toString();
        String half = "x".repeat(200_000);
        String input = file("input.txt", half + "o" + half + "\r\na\n");
        String[] arguments = {"-X", "max.request.size=1000", "--failed", failed, input};

        resume(arguments).expect(1);
        resume(arguments).expect(0);
        resume(input).expect(0);
        file("input.txt", half + "O" + half + "\r\na\n");
        resume(arguments).expect(2);
        produce("", "--format", "envelope", failed).expect(0);

        assertThat(broker.values("t", 0)).containsExactly("a", half + "o" + half);
    }

    @Test
    void aCheckpointOfFormat1GoesOnWhereItEnded() throws IOException {
        String first = file("first.txt", "\uFEFFa\r\nb");
        String second = file("second.txt", "c\nd\ne\n");
        restoreFormat1("two-files");

        resume(first, second).expect(0);
        assertThat(checkpoint()).content().startsWith("2 sluice checkpoint\n");
        append(first, "\nf\n");
        resume(first, second).expect(0);

        restoreFormat1("array");
        resume("--format", "json", file("array.json", "[\n{\"n\": 1},\n{\"n\": 2},\n{\"n\": 3}\n]\n"))
                .expect(0);
        restoreFormat1("nothing");
        resume(file("empty.txt", "g\n")).expect(0);

        assertThat(broker.values("t", 0)).containsExactly("e", "f", "{\"n\":3}", "g");
    }

    @Test
    void aCheckpointOfFormat1StaysAsItIsIfItsInputHasChanged() throws IOException {
        String stored = restoreFormat1("two-files");

        resume(file("first.txt", "\uFEFFa\r\nB"), file("second.txt", "c\nd\ne\n"))
                .expect(2);
        resume(file("first.txt", "\uFEFFa\r\nb"), file("second.txt", "c\nD\ne\n"))
                .expect(2);
        resume(file("first.txt", "\uFEFFa\r\nb"), file("second.txt", "C\nd\ne\n"))
                .expect(2);

        assertThat(checkpoint()).content().isEqualTo(stored);
        assertThat(stored()).isEmpty();
    }

    /** Release 0.2.0 wrote these files. Only the folder of their input is changed. */
    private String restoreFormat1(String name) throws IOException {
        try (InputStream in = getClass().getResourceAsStream("/stored/checkpoint-1/" + name + ".checkpoint")) {
            String text = new String(in.readAllBytes(), UTF_8).replace(".name=", ".name=" + folder + "/");
            Files.writeString(checkpoint(), text);
            return text;
        }
    }

    private static void append(String file, String text) throws IOException {
        Files.writeString(Path.of(file), text, StandardOpenOption.APPEND);
    }

    private Path checkpoint() {
        return folder.resolve("checkpoint");
    }

    private Run resume(String... more) {
        Run run = start(more);
        run.exitCode();
        return run;
    }

    private Run start(String... more) {
        String[] arguments = Stream.concat(
                        Stream.of("--checkpoint", checkpoint().toString()), Stream.of(more))
                .toArray(String[]::new);
        return Run.start(Channels.newChannel(InputStream.nullInputStream()), line("produce", arguments));
    }
}
