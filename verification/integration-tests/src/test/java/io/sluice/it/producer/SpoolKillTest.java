package io.sluice.it.producer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.producer.KafkaProducer;
import io.sluice.producer.StringSerializer;
import io.sluice.realkafka.internal.Await;
import io.sluice.realkafka.internal.FaultyProxy;
import io.sluice.realkafka.internal.FaultyProxy.Fault;
import io.sluice.realkafka.internal.RealKafka;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Promise 11 against real Kafka: a producer under load is killed with SIGKILL again and again, always on the same spool.
 * {@code -Dsluice.spool.rounds=50} is the long form, which kills the broker too.
 */
@Timeout(value = 1, unit = TimeUnit.HOURS)
class SpoolKillTest {
    private static final int ROUNDS = Integer.getInteger("sluice.spool.rounds", 3);
    private static final int PARTITIONS = 6;
    private static final int KILLED = 128 + 9;

    /** How things stand when the producer is killed. */
    private enum Moment {
        RESPONSES_ARE_LOST,
        CLUSTER_WAS_NEVER_REACHED,
        CLUSTER_HAS_GONE,
        ALL_IS_WELL,
        REQUESTS_ARE_MISTREATED,
        BROKER_IS_DEAD
    }

    @TempDir
    Path folder;

    private final boolean killsBroker = ROUNDS > Moment.BROKER_IS_DEAD.ordinal();
    private final RealKafka kafka = killsBroker ? RealKafka.builder().start() : RealKafka.shared();
    private final String topic = kafka.topics().fresh("spool", PARTITIONS, Map.of("retention.ms", "7200000"));
    private final Random random = new Random(ROUNDS);

    /** By round and key, how many records succeeded. */
    private final List<int[]> succeeded = new ArrayList<>();

    private int lostResponses;

    @AfterEach
    void cleanUp() {
        if (killsBroker) kafka.close();
        else kafka.topics().delete(List.of(topic));
    }

    @Test
    void everyRecordThatSucceededIsInTheLogOnceAndInOrder() throws Exception {
        for (int round = 0; round < ROUNDS; round++) {
            runAndKill(round, Moment.values()[round % Moment.values().length]);
        }
        Map<String, Object> settings = Map.of("bootstrap.servers", kafka.bootstrapServers(), "spool.dir", spool());
        try (var heir = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
            assertThat(heir.awaitBacklog(Await.LIMIT)).isTrue();
        }

        int[][] found = readLog();

        for (int round = 0; round < ROUNDS; round++) {
            for (int key = 0; key < SpoolingProgram.KEYS; key++) {
                assertThat(found[round][key])
                        .as("round %d, key %d", round, key)
                        .isGreaterThanOrEqualTo(succeeded.get(round)[key]);
            }
        }
        assertThat(Path.of(spool(), "failed.jsonl")).doesNotExist();
        System.out.printf(
                "%d kills, %d lost responses: %d records had succeeded, %d are in the log%n",
                ROUNDS,
                lostResponses,
                succeeded.stream().flatMapToInt(IntStream::of).sum(),
                Stream.of(found).flatMapToInt(IntStream::of).sum());
    }

    private void runAndKill(int round, Moment moment) throws Exception {
        Path notes = SpoolingProgram.newNotes(folder.resolve("round-" + round));
        FaultyProxy proxy = openProxy();
        if (moment == Moment.CLUSTER_WAS_NEVER_REACHED) proxy.close();
        long writtenBefore = written();
        Process program = start(round, notes, proxy.bootstrapServers());
        try (proxy) {
            awaitSuccesses(program, notes);
            if (moment != Moment.CLUSTER_WAS_NEVER_REACHED) {
                Await.until("records arrive", () -> written() > writtenBefore);
            }
            switch (moment) {
                case RESPONSES_ARE_LOST -> {
                    proxy.inject(() -> Fault.LOSE_RESPONSE);
                    Await.until("a response is lost", () -> proxy.timesCaused(Fault.LOSE_RESPONSE) > 0);
                }
                case CLUSTER_HAS_GONE -> proxy.close();
                case REQUESTS_ARE_MISTREATED -> proxy.injectAtRandom(5, round);
                case BROKER_IS_DEAD -> kafka.kill(kafka.topics().leader(topic, 0));
                case CLUSTER_WAS_NEVER_REACHED, ALL_IS_WELL -> {}
            }
            awaitSuccesses(program, notes);
            Await.pause(Duration.ofMillis(random.nextInt(500)));
            assertThat(program.destroyForcibly().waitFor()).isEqualTo(KILLED);
        } finally {
            program.destroyForcibly();
        }
        lostResponses += proxy.timesCaused(Fault.LOSE_RESPONSE);
        succeeded.add(SpoolingProgram.read(notes));
        if (moment == Moment.BROKER_IS_DEAD) kafka.restart(0);
    }

    /** The last proxy's port is free only once its thread has left {@code accept}. */
    private FaultyProxy openProxy() {
        for (int tries = 1; ; tries++) {
            try {
                return kafka.openProxy();
            } catch (UncheckedIOException stillBound) {
                if (tries == 200) throw stillBound;
                Await.pause(Duration.ofMillis(50));
            }
        }
    }

    private Process start(int round, Path notes, String address) throws IOException {
        return SpoolingProgram.start(
                topic,
                round,
                notes,
                "bootstrap.servers=" + address,
                "spool.dir=" + spool(),
                "spool.max.bytes=" + (32 << 20), // for segments that fill up within a round
                "spool.sync=" + (random.nextBoolean() ? "always" : "periodic"),
                "compression.type=" + List.of("none", "lz4", "zstd").get(random.nextInt(3)));
    }

    private static void awaitSuccesses(Process program, Path notes) throws IOException {
        int before = SpoolingProgram.read(notes)[0];
        Await.until("more records succeed", () -> SpoolingProgram.read(notes)[0] > before + 100 || !program.isAlive());
    }

    /** Checks that each key's records are in its partition, count up within each round, and never go back a round. */
    private int[][] readLog() {
        int[][] found = new int[ROUNDS][SpoolingProgram.KEYS];
        int[] lastRound = new int[SpoolingProgram.KEYS];
        kafka.topics().scan(topic, IsolationLevel.READ_UNCOMMITTED, record -> {
            int key = Integer.parseInt(new String(record.key(), UTF_8).substring("key-".length()));
            String[] value = new String(record.value(), UTF_8).split(" ", -1);
            int round = Integer.parseInt(value[0]);
            if (record.partition() != Utils.toPositive(Utils.murmur2(record.key())) % PARTITIONS
                    || round < lastRound[key]
                    || Integer.parseInt(value[1]) != found[round][key]++) {
                throw new AssertionError(
                        "Key %d has %s at %d@%d".formatted(key, List.of(value), record.partition(), record.offset()));
            }
            lastRound[key] = round;
        });
        return found;
    }

    private long written() {
        return kafka.topics().endOffsets(topic).values().stream()
                .mapToLong(Long::longValue)
                .sum();
    }

    private String spool() {
        return folder.resolve("spool").toString();
    }
}
