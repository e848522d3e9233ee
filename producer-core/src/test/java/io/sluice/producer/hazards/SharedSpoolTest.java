package io.sluice.producer.hazards;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.times;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.when;

import io.sluice.broker.Api;
import io.sluice.broker.BrokerNode;
import io.sluice.broker.Fault;
import io.sluice.broker.KafkaError;
import io.sluice.broker.MiniBroker;
import io.sluice.producer.KafkaProducer;
import io.sluice.producer.PartitionStatus;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.SaslMechanism;
import io.sluice.producer.SpoolDelivery;
import io.sluice.producer.SpoolListener;
import io.sluice.producer.StringSerializer;
import io.sluice.producer.internal.spooldir.SpoolDirectory;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Several producers of one JVM with the same {@code spool.dir}. */
class SharedSpoolTest extends Story {
    private static final Duration LONG = Duration.ofMinutes(1);

    @TempDir
    Path spool;

    private final List<KafkaProducer<String, String>> made = new ArrayList<>();

    @BeforeEach
    void nameTheSpool() {
        extraSettings.put("spool.dir", spool.toString());
    }

    @AfterEach
    void closeProducers() {
        made.forEach(each -> each.close(Duration.ZERO));
        made.clear();
    }

    @Test
    void allThatTheyStoredDrainsThoughOnlyOneIsMadeAgain() throws IOException {
        stop(broker);
        for (String name : List.of("a", "b", "c")) store(make("client.id=" + name), name);
        closeProducers();
        assertThat(SpoolDirectory.waitingRecords(spool)).isEqualTo(3);

        make("client.id=new");
        assertThat(metric("spool-records")).isEqualTo(3);
        assertThat(producer.partitionStatus())
                .extracting(PartitionStatus::queuedRecords)
                .containsExactly(3L);
        restart(broker);

        assertThat(producer.awaitBacklog(LONG)).isTrue();
        assertThat(log()).containsExactlyInAnyOrder("a", "b", "c");
        producer.close();
        assertThat(spool.toFile().list()).containsExactly("lock");
    }

    @Test
    void oneThatLivesOnSendsTheBacklogOfOneThatCloses() {
        stop(broker);
        var staying = make();
        store(make(), "left behind");
        producer.close();

        restart(broker);

        await("the record has arrived", () -> log().equals(List.of("left behind")));
        await("the metric has fallen", () -> metric(staying, "spool-records") == 0);
    }

    /** The clock is set back too, and each run's producers get each other's logs. */
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void noRecordOvertakesThoseOfAnEarlierRunInAnotherLog(boolean knowsPartitions) {
        Fault stuck = broker.onEvery(Api.PRODUCE).failWith(KafkaError.NOT_ENOUGH_REPLICAS);
        if (!knowsPartitions) stop(broker);
        for (int run = 0; run < 3; run++) {
            clock.setWallClockOff(Duration.ofMinutes(-run));
            List<KafkaProducer<String, String>> both = List.of(make(), make());
            for (int i = 0; i < 2; i++) {
                if (knowsPartitions) both.get(i).partitionsFor(ORDERS);
                for (int record = 0; record < (run == 0 && i == 0 ? 40 : 2); record++) {
                    both.get(i).send(record(ORDERS, 0, run + "x".repeat(20_000)));
                }
                both.get(i).flush();
            }
            closeProducers();
        }
        stuck.clear();
        if (!knowsPartitions) restart(broker);

        store(make(), "3");

        assertThat(producer.awaitBacklog(LONG)).isTrue();
        assertThat(log().stream().map(value -> value.charAt(0))).hasSize(51).isSorted();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void eachClusterGetsOnlyItsOwnRecords(boolean wereReached) {
        try (MiniBroker other = MiniBroker.start()) {
            other.createTopic(ORDERS, 1);
            String toOther = "bootstrap.servers=" + other.bootstrapServers();
            if (!wereReached) Stream.of(broker, other).forEach(SharedSpoolTest::stop);
            List<KafkaProducer<String, String>> both = List.of(make(), make(toOther));
            if (wereReached) both.forEach(each -> each.partitionsFor(ORDERS));
            if (wereReached) Stream.of(broker, other).forEach(SharedSpoolTest::stop);
            store(both.get(0), "first's");
            store(both.get(1), "other's");
            closeProducers();
            Stream.of(broker, other).forEach(SharedSpoolTest::restart);

            store(make(toOther), "other's again");
            assertThat(producer.awaitBacklog(LONG)).isTrue();
            assertThat(make().awaitBacklog(LONG)).isTrue();

            assertThat(other.values(ORDERS)).containsExactly("other's", "other's again");
            assertThat(log()).containsExactly("first's");
        }
    }

    @Test
    void aSlipInTheServersCanBePutRight() {
        try (MiniBroker wrong = MiniBroker.start()) {
            stop(wrong);
            for (String name : List.of("a", "b")) store(make("bootstrap.servers=" + wrong.bootstrapServers()), name);
            closeProducers();
        }

        assertThat(make().awaitBacklog(LONG)).isTrue();

        assertThat(log()).containsExactlyInAnyOrder("a", "b");
    }

    @Test
    void serversThatHaveAnsweredAnyProducerAreNotTakenForASlip() {
        var reached = make();
        reached.partitionsFor(ORDERS);
        stop(broker);
        store(reached, "knows its cluster");
        store(make(), "does not");
        closeProducers();
        restart(broker);

        try (MiniBroker other = MiniBroker.start()) {
            other.createTopic(ORDERS, 1);
            extraSettings.put("bootstrap.servers", other.bootstrapServers());
            for (int i = 0; i < 2; i++) {
                // The one that gets the log which knows its cluster fails.
                var unused = catchThrowable(() -> make().awaitBacklog(LONG));
            }
            closeProducers();
            assertThat(other.values(ORDERS)).isEmpty();
        }

        extraSettings.remove("bootstrap.servers");
        assertThat(make().awaitBacklog(LONG)).isTrue();
        assertThat(log()).containsExactlyInAnyOrder("knows its cluster", "does not");
    }

    @Test
    void keysGetThePartitionsThatTheirOwnProducerWouldHaveChosen() {
        broker.createTopic("keyed", 8);
        stop(broker);
        make("topic.keyed.key.partitions=1");
        IntStream.range(0, 20).forEach(i -> producer.send(new ProducerRecord<>("keyed", "key" + i, "v")));
        closeProducersAfterFlush();
        restart(broker);

        assertThat(make().awaitBacklog(LONG)).isTrue();

        assertThat(broker.values("keyed", 0)).hasSize(20);
    }

    @Test
    void theyShareOneLimit() throws IOException {
        stop(broker);
        String[] small = {
            "spool.max.bytes=524288", "max.block.ms=0", "delivery.timeout.ms=700", "request.timeout.ms=500"
        };
        List<KafkaProducer<String, String>> all = List.of(make(small), make(small), make(small));

        int stored = all.stream().map(each -> inBackground(() -> fill(each))).toList().stream()
                .mapToInt(count -> count.join())
                .sum();

        assertThat(stored * 4000).isGreaterThan(524_288 / 2);
        try (Stream<Path> files = Files.walk(spool)) {
            assertThat(files.filter(Files::isRegularFile)
                            .mapToLong(file -> file.toFile().length())
                            .sum())
                    .isLessThanOrEqualTo(524_288);
        }
        closeProducers();
        restart(broker);
        assertThat(make("spool.max.bytes=524288").awaitBacklog(LONG)).isTrue();
        assertThat(log()).hasSize(stored);
    }

    @Test
    void anotherClassLoaderMayJoinAndAnotherProcessMayNot() throws Exception {
        stop(broker);
        List<URL> classPath = new ArrayList<>();
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
            classPath.add(Path.of(entry).toUri().toURL());
        }
        try (var loader = new URLClassLoader(classPath.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
            AutoCloseable foreign = (AutoCloseable) loader.loadClass(Foreign.class.getName())
                    .getMethod("store", String.class, String.class)
                    .invoke(null, broker.bootstrapServers(), spool.toString());
            store(make(), "ours");
            foreign.close();
        }
        System.gc();

        Process process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-cp",
                        System.getProperty("java.class.path"),
                        Foreign.class.getName(),
                        broker.bootstrapServers(),
                        spool.toString())
                .redirectErrorStream(true)
                .start();
        assertThat(new String(process.getInputStream().readAllBytes(), UTF_8)).contains("locked by another process");
        restart(broker);
        await("both have arrived", () -> log().size() == 2);
    }

    @Test
    void theDeadLetterMetricFollowsTheFiles() throws IOException {
        broker.configureTopic(ORDERS, "max.message.bytes", "200");
        for (int i = 0; i < 2; i++) {
            store(make(), "x".repeat(300));
            assertThat(producer.awaitBacklog(LONG)).isTrue();
        }
        closeProducers();
        make();
        Path file = spool.resolve("failed.jsonl");
        assertThat(metric("spool-dead-letter-file-records")).isEqualTo(2);

        Files.writeString(file, "\r\n" + Files.readString(file), StandardOpenOption.APPEND);
        assertThat(metric("spool-dead-letter-file-records")).isEqualTo(3);
        Files.move(file, spool.resolve("moved"));
        assertThat(metric("spool-dead-letter-file-records")).isEqualTo(1);
        store(producer, "x".repeat(300));
        assertThat(producer.awaitBacklog(LONG)).isTrue();
        assertThat(metric("spool-dead-letter-file-records")).isEqualTo(2);
    }

    @Test
    void theDeadLettersOfALeftLogAreErrorsOfTheProducerThatSendsIt() {
        broker.configureTopic(ORDERS, "max.message.bytes", "200");
        stop(broker);
        for (int i = 0; i < 2; i++) store(make(), "x".repeat(300));
        closeProducers();
        restart(broker);

        assertThat(make().awaitBacklog(LONG)).isTrue();

        assertThat(metric("record-error-total")).isEqualTo(2);
        assertThat(metric("spool-dead-letters")).isEqualTo(2);
    }

    @Test
    void aListenerIsUnderTheRulesForCallbacksWhenItHearsOfALeftLog() {
        CompletableFuture<KafkaProducer<String, String>> listening = new CompletableFuture<>();
        CompletableFuture<Throwable> refusal = new CompletableFuture<>();
        drainALeftLogWith(() -> {
            Throwable thrown = catchThrowable(() -> listening.join().flush());
            listening.join().close();
            refusal.complete(thrown);
        });
        listening.complete(producer);

        restart(broker);

        assertThat(refusal).succeedsWithin(LONG).isInstanceOf(IllegalStateException.class);
    }

    /** Spring makes a template's producer at its first send, which may come from a listener. */
    @Test
    void aListenerMayMakeTheProducerThatTakesTheLeftLogOver() {
        CompletableFuture<Void> stored = new CompletableFuture<>();
        broker.createTopic("audit", 1);
        drainALeftLogWith(() -> {
            Map<String, String> settings = Map.of(
                    "bootstrap.servers",
                    broker.bootstrapServers(),
                    "spool.dir",
                    spool.toString(),
                    "metric.reporters",
                    "");
            try (var second = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
                second.send(record("audit", 0, "heard")).join();
            }
            stored.complete(null);
        });

        restart(broker);

        assertThat(stored).succeedsWithin(LONG);
        assertThat(broker.awaitRecords("audit", 1)).hasSize(1);
        assertThat(log()).containsExactly("left behind");
    }

    @Test
    void drainingALeftLogDoesNotCloseTheProducersMechanism() {
        stop(broker);
        for (String name : List.of("a", "b")) store(make(), name);
        closeProducers();
        SaslMechanism mechanism = mock(SaslMechanism.class);
        when(mechanism.name()).thenReturn("OWN");
        extraSettings.put("sasl.mechanism.class", mechanism);

        make("security.protocol=SASL_PLAINTEXT");
        assertThat(metric("spool-records")).isEqualTo(2);
        producer.close();

        verify(mechanism, times(1)).close();
    }

    /** Starts a producer that drains another's log, in which one record can be delivered and one never. */
    private void drainALeftLogWith(Runnable onDelivered) {
        stop(broker);
        make();
        store(make("client.id=absent"), "left behind");
        producer.send(record("missing", 0, "stuck")).join();
        closeProducers();
        extraSettings.put("spool.listeners", new SpoolListener() {
            @Override
            public void onDelivered(SpoolDelivery delivery) {
                if (delivery.partition().topic().equals(ORDERS)) onDelivered.run();
            }
        });
        make();
    }

    private KafkaProducer<String, String> make(String... settings) {
        start(settings);
        made.add(producer);
        return producer;
    }

    private void closeProducersAfterFlush() {
        made.forEach(KafkaProducer::flush);
        closeProducers();
    }

    private static int fill(KafkaProducer<String, String> producer) {
        for (int stored = 0; ; stored++) {
            var future = producer.send(record(ORDERS, 0, "x".repeat(4000)));
            if (future.exceptionally(full -> null).join() == null) return stored;
        }
    }

    private static void store(KafkaProducer<String, String> producer, String value) {
        producer.send(record(ORDERS, 0, value)).join();
    }

    private static void stop(MiniBroker cluster) {
        cluster.nodes().forEach(BrokerNode::stop);
    }

    private static void restart(MiniBroker cluster) {
        cluster.nodes().forEach(BrokerNode::start);
    }

    /** Runs in another class loader, or another process. */
    public static final class Foreign {
        private Foreign() {}

        public static void main(String[] arguments) throws Exception {
            store(arguments[0], arguments[1]).close();
        }

        public static AutoCloseable store(String servers, String directory) {
            Map<String, String> settings =
                    Map.of("bootstrap.servers", servers, "spool.dir", directory, "metric.reporters", "");
            var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
            producer.send(new ProducerRecord<>("orders", "foreign")).join();
            return producer;
        }
    }
}
