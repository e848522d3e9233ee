package io.sluice.it.producer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.producer.KafkaProducer;
import io.sluice.producer.StringSerializer;
import io.sluice.realkafka.internal.Await;
import io.sluice.realkafka.internal.Pace;
import io.sluice.realkafka.internal.RealKafka;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/**
 * An ordinary reboot: spooling producers are killed, three brokers are restarted in good order, and the producers return,
 * while Apache's producer writes to the same partitions. A restarted broker recognises only a producer's last batch. It takes
 * over a minute, so it runs with {@code -Dsluice.spool.reboots=N}.
 */
@EnabledIfSystemProperty(named = "sluice.spool.reboots", matches = "\\d+")
@Timeout(value = 1, unit = TimeUnit.HOURS)
class SpoolRebootTest {
    private static final int PARTITIONS = 6;

    /** A kill leaves several batches of a partition in doubt only now and then, so each reboot follows this many. */
    private static final int PRODUCERS = 4;

    @TempDir
    Path folder;

    @Test
    void everyRecordThatSucceededIsInTheLogOnceAndInOrder() throws Exception {
        try (RealKafka kafka = RealKafka.builder().nodes(3).start()) {
            Map<String, String> settings = Map.of("retention.ms", "7200000", "min.insync.replicas", "2");
            String topic = kafka.topics().fresh("reboot", PARTITIONS, settings);
            AtomicBoolean isOver = new AtomicBoolean();
            var otherWriter = CompletableFuture.runAsync(
                    () -> writeBeside(kafka, topic, isOver), task -> new Thread(task).start());
            List<int[]> succeeded = new ArrayList<>();
            try {
                for (int reboot = 0; reboot < Integer.getInteger("sluice.spool.reboots"); reboot++) {
                    int first = succeeded.size();
                    for (int i = 0; i < PRODUCERS; i++) succeeded.add(runAndKill(kafka, topic, first + i));
                    kafka.restartGracefully(() -> kafka.topics().awaitInSync(topic));
                    for (int i = 0; i < PRODUCERS; i++) drain(kafka, first + i);
                }
            } finally {
                isOver.set(true);
            }
            otherWriter.join();
            checkLog(kafka, topic, succeeded);
        }
    }

    /** Returns how many records of each key had succeeded. */
    private int[] runAndKill(RealKafka kafka, String topic, int run) throws Exception {
        Path notes = SpoolingProgram.newNotes(folder.resolve("notes-" + run));
        Process program = SpoolingProgram.start(
                topic,
                run,
                notes,
                "bootstrap.servers=" + kafka.bootstrapServers(),
                "spool.dir=" + spool(run),
                "spool.sync=" + (run % 2 == 0 ? "always" : "periodic"),
                "linger.ms=0");
        try {
            Await.until("records succeed", () -> SpoolingProgram.read(notes)[0] > 3_000 || !program.isAlive());
            assertThat(program.isAlive()).isTrue();
        } finally {
            program.destroyForcibly().waitFor();
        }
        return SpoolingProgram.read(notes);
    }

    private void drain(RealKafka kafka, int run) {
        Map<String, Object> settings = Map.of("bootstrap.servers", kafka.bootstrapServers(), "spool.dir", spool(run));
        try (var heir = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
            assertThat(heir.awaitBacklog(Await.LIMIT)).isTrue();
        }
    }

    private static void writeBeside(RealKafka kafka, String topic, AtomicBoolean isOver) {
        var text = new org.apache.kafka.common.serialization.StringSerializer();
        Map<String, Object> settings = Map.of("bootstrap.servers", kafka.bootstrapServers(), "linger.ms", 0);
        try (var other = new org.apache.kafka.clients.producer.KafkaProducer<>(settings, text, text)) {
            Pace pace = new Pace(600);
            for (int sent = 0; !isOver.get(); sent++) {
                pace.awaitTick();
                other.send(new ProducerRecord<>(topic, sent % PARTITIONS, null, "other"));
            }
        }
    }

    private static void checkLog(RealKafka kafka, String topic, List<int[]> succeeded) {
        int[][] found = new int[succeeded.size()][SpoolingProgram.KEYS];
        Map<String, Integer> counts = new HashMap<>();
        kafka.topics().scan(topic, IsolationLevel.READ_UNCOMMITTED, record -> {
            String kind = "of the other writer";
            if (record.key() != null) {
                int key = Integer.parseInt(new String(record.key(), UTF_8).substring("key-".length()));
                String[] value = new String(record.value(), UTF_8).split(" ", -1);
                int[] next = found[Integer.parseInt(value[0])];
                int number = Integer.parseInt(value[1]);
                kind = number == next[key] ? "in order" : number < next[key] ? "doubled" : "after a hole";
                next[key] = Math.max(next[key], number + 1);
            }
            counts.merge(kind, 1, Integer::sum);
        });
        System.out.printf(
                "%d kills; %d records had succeeded; the log has %s%n",
                succeeded.size(), succeeded.stream().flatMapToInt(IntStream::of).sum(), counts);
        assertThat(counts).containsOnlyKeys("in order", "of the other writer");
        for (int run = 0; run < succeeded.size(); run++) {
            for (int key = 0; key < SpoolingProgram.KEYS; key++) {
                assertThat(found[run][key])
                        .as("run %d, key %d", run, key)
                        .isGreaterThanOrEqualTo(succeeded.get(run)[key]);
            }
        }
    }

    private String spool(int run) {
        return folder.resolve("spool-" + run).toString();
    }
}
