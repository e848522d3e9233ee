package io.sluice.cli.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.Api;
import io.sluice.broker.Fault;
import io.sluice.broker.KafkaError;
import io.sluice.producer.KafkaProducer;
import io.sluice.producer.Producer;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.StringSerializer;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SpoolCommandTest extends WithBroker {
    private String spool;

    @BeforeEach
    void nameTheSpool() {
        spool = folder.resolve("spool").toString();
    }

    @Test
    void aPipeReachesAHealthyClusterBeforeTheCommandEnds() {
        Run run = produce("a\nb\n", "-X", "spool.dir=" + spool).expect(0);

        assertThat(run.out()).contains("Spooled 2 records", "Kafka has them all");
        assertThat(stored()).containsExactly("null|a", "null|b");
        assertThat(Run.of("spool", "status", spool).expect(0).out()).contains("No records are waiting");
    }

    @Test
    void aPipeOutlivesAnOutageAndIsDrainedLater() {
        broker.nodes().get(0).stop();
        Run run = produce("k:a\nk:b\n", "-K:", "-q", "-X", "spool.dir=" + spool).expect(0);
        assertThat(run.out()).contains("Waiting in " + spool + ": 2 records", "sluice spool drain");
        assertThat(Run.of("spool", "status", spool).expect(0).out()).contains("Waiting: 2 records", "not chosen");
        assertThat(Run.of("spool", "status", "--json", spool).out())
                .contains("\"records\":2,", "\"partition\":-1,", "\"damage\":[]");
        assertThat(drain("--timeout", "1").expect(1).out()).contains("Sent 0 records", "LEFT: 2 records");

        broker.nodes().get(0).start();

        assertThat(drain().expect(0).out()).contains("Sent 2 records");
        assertThat(drain().expect(0).out()).contains("Sent 0 records");
        assertThat(stored()).containsExactly("k|a", "k|b");
    }

    @Test
    void drainShowsAProgressBarAndEndsOnCtrlC() {
        leave("a");
        Fault stuck = broker.onEvery(Api.PRODUCE).failWith(KafkaError.NOT_ENOUGH_REPLICAS);

        Run run = new Run(
                Channels.newChannel(InputStream.nullInputStream()),
                80,
                terminal -> Sluice.run(terminal, "spool", "drain", "-b", broker.bootstrapServers(), spool));
        stuck.awaitHit();
        Run.await(() -> run.err().contains("-] "));
        run.pressCtrlC();

        assertThat(run.expect(130).out()).contains("LEFT: 1 record");
    }

    @Test
    void anExportCanBeSentAndLeavesTheSpoolAsItIs() {
        leave("plain", "\"quoted\"\tü\u0001");

        Run export = Run.of("spool", "export", spool).expect(0);
        produce(export.out(), "--format", "envelope").expect(0);

        assertThat(broker.values("t")).containsExactly("plain", "\"quoted\"\tü\u0001");
        assertThat(Run.of("spool", "export", spool).out()).isEqualTo(export.out());
    }

    @Test
    void refusedRecordsFailTheRunAndCanBeSentAgain() {
        broker.configureTopic("t", "max.message.bytes", "200");
        Run run = produce("a\n" + "x".repeat(300) + "\nb\n", "--json", "-X", "spool.dir=" + spool)
                .expect(1);
        assertThat(run.out()).contains("\"spool\":{\"waiting\":0,\"refused\":1}");

        broker.configureTopic("t", "max.message.bytes", "2000");
        produce("", "--format", "envelope", Path.of(spool, "failed.jsonl").toString())
                .expect(0);

        assertThat(broker.values("t")).containsExactly("a", "b", "x".repeat(300));
    }

    @Test
    void damageIsNamedByEveryCommand() throws IOException {
        leave("before", "spoilt", "after");
        Path segment = Path.of(spool, "000000000001.spool");
        Files.writeString(segment, Files.readString(segment, ISO_8859_1).replace("spoilt", "spoils"), ISO_8859_1);

        assertThat(Run.of("spool", "status", spool).expect(1).out())
                .containsPattern("000000000001.spool is damaged at offset \\d+");
        assertThat(Run.of("spool", "export", spool).expect(1).out()).hasLineCount(2);
        assertThat(drain().expect(1).out()).contains("DAMAGED");
        assertThat(Run.of("spool", "status", spool).out()).contains("000000000001.damaged was set aside");
        assertThat(broker.values("t")).containsExactly("before", "after");
    }

    @Test
    void everyCommandSeesAllTheProducersOfADirectory() {
        broker.nodes().get(0).stop();
        leaveFromTwoProducers("a", "b");
        leaveFromTwoProducers("c", "d");
        broker.nodes().get(0).start();

        assertThat(Run.of("spool", "status", spool).expect(0).out())
                .contains("Waiting: 2 records", "Waiting in producer-2/: 2 records");
        assertThat(Run.of("spool", "status", "--json", spool).out())
                .contains("\"records\":4,", "\"log\":\"producer-2/\"");
        assertThat(Run.of("spool", "export", spool).expect(0).out().lines())
                .extracting(line -> line.replaceAll(".*\"payload\":\"(.)\".*", "$1"))
                .containsExactly("a", "b", "c", "d");
        assertThat(drain().expect(0).out()).contains("Sent 4 records");
        assertThat(broker.values("t")).containsExactlyInAnyOrder("a", "b", "c", "d");
        assertThat(Path.of(spool).toFile().list()).containsExactly("lock");
    }

    @Test
    void discardMovesOneTopicToAFile() throws IOException {
        broker.nodes().get(0).stop();
        try (var first = open();
                var second = open()) {
            first.send(new ProducerRecord<>("misspelt", "a")).join();
            first.send(new ProducerRecord<>("t", "kept")).join();
            second.send(new ProducerRecord<>("misspelt", "b")).join();
        }
        broker.nodes().get(0).start();
        Path taken = Files.writeString(folder.resolve("taken"), "mine");
        assertThat(discard("mispelt").expect(2).err()).contains("it holds records of misspelt, t");
        assertThat(discard("misspelt", "-o", taken.toString()).expect(2).err()).contains("exists already");
        assertThat(discard("misspelt", "-o", folder + "/no/such").expect(2).err())
                .contains("Nothing was dropped");

        assertThat(discard("misspelt").expect(0).out()).contains("Moved 2 records of misspelt", "discarded-1.jsonl");

        assertThat(taken).hasContent("mine");
        assertThat(Files.readAllLines(Path.of(spool, "discarded-1.jsonl")))
                .satisfiesExactly(
                        line -> assertThat(line).contains("\"topic\":\"misspelt\"", "\"payload\":\"a\""),
                        line -> assertThat(line).contains("\"payload\":\"b\""));
        assertThat(drain().expect(0).out()).contains("Sent 1 record");
        assertThat(broker.values("t")).containsExactly("kept");
    }

    @Test
    void aSlipDoesNoHarm() {
        assertThat(drain().expect(2).err()).contains("does not exist");
        assertThat(Run.of("spool", "status", folder.toString()).expect(2).err()).contains("holds no spool");
        assertThat(Run.of("produce", "-X", "spool.dir=" + spool).expect(2).err())
                .contains("needs -b");
        assertThat(Run.of("spool").expect(2).err()).contains("status", "drain", "export");
        assertThat(Run.of("spool", "drain", "--help").expect(0).out()).contains("--timeout");
        try (var unused = open()) {
            assertThat(Run.of("spool", "drain", spool).expect(2).err()).contains("No address");
            assertThat(drain().expect(2).err()).contains("locked");
            assertThat(Run.of("spool", "export", spool).expect(2).err()).contains("locked");
            assertThat(discard("t").expect(2).err()).contains("locked");
            Run.of("spool", "status", spool).expect(0);
        }
    }

    private Run discard(String topic, String... more) {
        return Run.of(Stream.concat(Stream.of("spool", "discard", "--topic", topic, spool), Stream.of(more))
                .toArray(String[]::new));
    }

    private void leaveFromTwoProducers(String one, String other) {
        try (var first = open()) {
            first.send(new ProducerRecord<>("t", one)).join();
            try (var second = open()) {
                second.send(new ProducerRecord<>("t", other)).join();
            }
        }
    }

    private Run drain(String... more) {
        return Run.of(
                Stream.concat(Stream.of("spool", "drain", "-b", broker.bootstrapServers(), spool), Stream.of(more))
                        .toArray(String[]::new));
    }

    /** Leaves a batch for each value. */
    private void leave(String... values) {
        broker.nodes().get(0).stop();
        try (var producer = open()) {
            for (String value : values) {
                producer.send(new ProducerRecord<>("t", value)).join();
            }
        }
        broker.nodes().get(0).start();
    }

    private Producer<String, String> open() {
        return KafkaProducer.builder(broker.bootstrapServers())
                .spool(Path.of(spool))
                .build(new StringSerializer(), new StringSerializer());
    }
}
