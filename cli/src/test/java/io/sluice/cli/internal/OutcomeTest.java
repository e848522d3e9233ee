package io.sluice.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.Api;
import io.sluice.broker.Fault;
import io.sluice.broker.StoredRecord;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.Pipe;
import java.nio.channels.ReadableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class OutcomeTest extends WithBroker {
    @Test
    void withNoAddressItUsesAnEmbeddedBrokerAndSaysSo() throws IOException {
        Run run = Run.of("produce", file("f", "a\nbc\n")).expect(0);

        assertThat(run.err()).contains("embedded mini-broker");
        assertThat(run.out()).contains("Sent 2 records (3 B)", "demo", "0..1");
    }

    @Test
    void theSummaryGivesEachPartitionsOffsets() {
        broker.growTopic("t", 2);
        produce("x\n", "-p", "1").expect(0);

        assertThat(produce("k:ab\nk:c\n", "-p", "1", "-K:", "--json").expect(0).out())
                .startsWith("{\"ok\":true,\"records\":2,\"bytes\":5,")
                .endsWith(
                        "\"partitions\":[{\"topic\":\"t\",\"partition\":1,\"records\":2,\"firstOffset\":1,\"lastOffset\":2}]}\n");
        assertThat(produce("x\n", "--acks", "0").expect(0).out()).contains("unknown");
        assertThat(produce("x\n", "-q").expect(0).out()).isEmpty();
    }

    @Test
    void syncSendsOneRecordPerRequest() {
        produce("a\nb\nc\n", "--sync").expect(0);

        assertThat(broker.requestCount(Api.PRODUCE)).isEqualTo(3);
    }

    @Test
    void aRecordThatTheBrokerRefusesFailsAlone() {
        broker.configureTopic("t", "max.message.bytes", "500");
        Run run = produce("a\n" + "x".repeat(600) + "\nb\n").expect(1);

        assertThat(run.err()).contains("<stdin>:2: ", "TOO_LARGE");
        assertThat(broker.values("t")).containsExactly("a", "b");
    }

    @Test
    void aRecordInDoubtIsSaidToBe() throws IOException {
        Path failed = folder.resolve("failed");
        broker.onEvery(Api.PRODUCE).appendThenDisconnect();
        Run run =
                produce("a\n", "-X", "retries=0", "--failed", failed.toString()).expect(1);

        assertThat(run.out()).contains("1 of them may have been written");
        assertThat(Files.readString(failed)).contains("\"delivery\":\"MAYBE_WRITTEN\"");
    }

    @Test
    void withoutAClusterItStopsAndSaysWhere() {
        broker.onEvery(Api.METADATA).disconnect();
        Run run = produce("a\nb\nc\n", "--max-block-ms", "100").expect(1);

        assertThat(run.out())
                .contains("Sent 0 records", "FAILED: 1 record", "Stopped: nothing from <stdin>:2 on was sent");
    }

    @Test
    void theWaitForTheClusterEndsWithTheDeliveryTimeout() {
        broker.onEvery(Api.METADATA).disconnect();

        assertThat(produce("a\n", "-X", "message.timeout.ms=150").expect(1).err())
                .contains("150 ms");
    }

    @Test
    void anInterruptBeforeTheFirstConnectionKeepsWhatWasRead() throws IOException {
        Path failed = folder.resolve("failed");
        CompletableFuture<Void> read = new CompletableFuture<>();
        Fault silence = broker.onEvery(Api.METADATA).disconnect();
        Pipe pipe = Pipe.open();
        try (Pipe.SinkChannel writer = pipe.sink()) {
            writer.write(UTF_8.encode("a\nb\nc\nhalf a li"));
            Run run = Run.start(new FirstRead(pipe.source(), read), line("produce", "--failed", failed.toString()));
            read.join();
            run.pressCtrlC();

            assertThat(run.expect(130).out()).contains("4 NOT_SENT", "nothing from <stdin>:4 on");
        }
        assertThat(Files.readString(failed)).contains("\"line\":4,\"raw\":\"half a li\"");
        silence.clear();
        produce("", "--format", "envelope", failed.toString()).expect(1);
        assertThat(broker.values("t")).containsExactly("a", "b", "c");
    }

    @Test
    void withAFailedFileAnOutageLosesNoneOfTheInput() {
        String failed = folder.resolve("failed").toString();
        List<String> lines =
                IntStream.range(0, 5000).mapToObj(Integer::toString).toList();
        broker.denyTopic("ANONYMOUS", "t");
        Run run = produce(String.join("\n", lines), "--failed", failed).expect(1);
        assertThat(run.out()).contains("FAILED: 5,000 records");
        assertThat(run.err()).hasLineCount(4);

        broker.allowTopic("ANONYMOUS", "t");
        produce("", "--format", "envelope", failed).expect(0);
        assertThat(broker.values("t")).isEqualTo(lines);
    }

    @Test
    void aTransactionSendsAllOrNothing() {
        broker.configureTopic("t", "max.message.bytes", "500");
        assertThat(produce("1\n2\noops\n3\n", "--format", "json", "--transactional", "--sync")
                        .expect(1)
                        .out())
                .contains("Sent 0 records", "aborted");
        assertThat(produce("1\n" + "x".repeat(600), "--transactional").expect(1).out())
                .contains("aborted");
        assertThat(produce("4\n5\n", "-X", "transactional.id=as-in-kcat")
                        .expect(0)
                        .out())
                .contains("committed");

        assertThat(broker.awaitRecords("t", 2))
                .extracting(StoredRecord::valueText)
                .containsExactly("4", "5");
    }

    @Test
    void ctrlCFlushesAndSaysHowFarItGot() throws IOException {
        Run run = interruptedAfterTwoLines("--timeout", "60000");

        assertThat(run.out()).contains("Sent 2 records", "Interrupted: nothing from <stdin>:3 on was sent");
        assertThat(broker.values("t")).containsExactly("a", "b");
    }

    @Test
    void ctrlCAbortsATransaction() throws IOException {
        assertThat(interruptedAfterTwoLines("--transactional").out()).contains("aborted");
        assertThat(broker.committedValues("t")).isEmpty();
    }

    private Run interruptedAfterTwoLines(String... options) throws IOException {
        Pipe pipe = Pipe.open();
        CompletableFuture<Void> wantsMore = new CompletableFuture<>();
        ReadableByteChannel input = Channels.newChannel(new SequenceInputStream(
                new ByteArrayInputStream("a\nb\nhalf a li".getBytes(UTF_8)), new InputStream() {
                    @Override
                    public int read() throws IOException {
                        wantsMore.complete(null);
                        return pipe.source().read(ByteBuffer.allocate(1));
                    }
                }));
        try (Pipe.SinkChannel unused = pipe.sink()) {
            Run run = Run.start(input, line("produce", options));
            wantsMore.join();
            run.pressCtrlC();
            return run.expect(130);
        }
    }

    @Test
    void aTerminalGetsAProgressBarThatIsErasedAtTheEnd() throws IOException {
        String file = file("f", "a\nb\n");
        Fault held = broker.onNext(Api.PRODUCE).hold();
        Run run = new Run(
                Channels.newChannel(InputStream.nullInputStream()),
                68,
                terminal -> Sluice.run(terminal, line("produce", file)));
        Run.await(() -> run.err().contains("[##########] 100%  0 acked"));
        held.clear();

        assertThat(run.expect(0).err()).endsWith("\r\033[K").doesNotContain("\n");
        assertThat(run.err()).as("drawn with wrapping off").contains("\033[?7l[#", "waiting \033[?7h");
    }

    /** Tells when the command has taken its first bytes. */
    private record FirstRead(ReadableByteChannel channel, CompletableFuture<Void> done) implements ReadableByteChannel {
        @Override
        public int read(ByteBuffer into) throws IOException {
            int count = channel.read(into);
            done.complete(null);
            return count;
        }

        @Override
        public boolean isOpen() {
            return channel.isOpen();
        }

        @Override
        public void close() throws IOException {
            channel.close();
        }
    }
}
