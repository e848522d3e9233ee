package io.sluice.producer.hazards;

import static io.sluice.producer.Delivery.NOT_WRITTEN;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.broker.Api;
import io.sluice.broker.BrokerNode;
import io.sluice.broker.Fault;
import io.sluice.broker.FutureRequests;
import io.sluice.broker.KafkaError;
import io.sluice.broker.MiniBroker;
import io.sluice.producer.ConfigException;
import io.sluice.producer.DeliveryException;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.Reason;
import io.sluice.producer.RecordMetadata;
import io.sluice.producer.RecordWriter;
import io.sluice.producer.RoundRobinPartitioner;
import io.sluice.producer.WriteListener;
import io.sluice.spool.internal.disk.FileDisk;
import io.sluice.spool.internal.log.QueueSize;
import io.sluice.spool.internal.log.Spool;
import io.sluice.spool.internal.log.SpoolContents;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Promise 11, and what an operator meets around it. A copy of an open spool's directory stands for a kill. */
class SpoolingTest extends Story {
    private static final Duration LONG = Duration.ofMinutes(1);

    @TempDir
    Path folder;

    private Path spool;
    private Duration recordAge = Duration.ZERO;

    @BeforeEach
    void nameTheSpool() {
        use(folder.resolve("spool"));
    }

    @Test
    void aFutureSucceedsOnDiskAndTheRecordFollows() {
        start();
        producer.partitionsFor(ORDERS);

        RecordMetadata stored = send("a").join();

        assertThat(List.of(stored.partition(), stored.offset())).isEqualTo(List.of(0, -1L));
        assertThat(producer.awaitBacklog(LONG)).isTrue();
        assertThat(log()).containsExactly("a");
        assertThat(metric("spool-records")).isZero();
    }

    @Test
    void aWritersRecordsAreSpooledToo() {
        AtomicInteger written = new AtomicInteger();
        WriteListener counter = new WriteListener() {
            @Override
            public void onWritten(int count) {
                written.addAndGet(count);
            }

            @Override
            public void onFailed(long number, DeliveryException failure) {}
        };
        stopCluster();
        start();
        try (RecordWriter writer = producer.writer(ORDERS, counter)) {
            for (int i = 0; i < 1000; i++) {
                writer.write(null, Integer.toString(i).getBytes(UTF_8));
            }
        }
        producer.close();
        assertThat(written).hasValue(1000);

        startCluster();
        restartAndDrain();

        assertThat(log())
                .isEqualTo(IntStream.range(0, 1000).mapToObj(Integer::toString).toList());
    }

    @Test
    void closeLetsAHealthyClusterTakeTheBacklog() {
        start();
        sendAll("a", "b");

        producer.close();

        assertThat(log()).containsExactly("a", "b");
        assertThat(spool.toFile().list()).containsExactly("lock");
    }

    @ParameterizedTest
    @ValueSource(strings = {"none", "zstd"})
    void keysSentBeforeTheClusterWasEverReachedFindTheirPartitionsInOrder(String codec) {
        broker.createTopic("keyed", 5);
        stopCluster();
        start("compression.type=" + codec);
        List<CompletableFuture<RecordMetadata>> early = sendKeyed(0, 3000);
        producer.flush();
        assertThat(early)
                .allSatisfy(future -> assertThat(future.join().partition()).isEqualTo(-1));
        assertThat(producer.awaitBacklog(Duration.ofMillis(20))).isFalse();

        startCluster();
        sendKeyed(3000, 20_000);
        assertThat(producer.awaitBacklog(LONG)).isTrue();

        for (int partition = 0; partition < 5; partition++) {
            int wanted = partition;
            List<String> expected = IntStream.range(0, 20_000)
                    .filter(i -> Utils.toPositive(Utils.murmur2(keyOf(i).getBytes(UTF_8))) % 5 == wanted)
                    .mapToObj(Integer::toString)
                    .toList();
            assertThat(broker.values("keyed", partition).equals(expected)).isTrue();
        }
    }

    @Test
    void aBacklogIsShownNeverTimesOutAndOutlivesClose() {
        start();
        producer.partitionsFor(ORDERS);
        stopCluster();
        sendAll("a", "b", "c").forEach(CompletableFuture::join);
        skip(DELIVERY_TIMEOUT.multipliedBy(3));

        await("the backlog has aged", () -> metric("spool-oldest-record-age") > 0.05);
        await("the status names the outage", this::anyHasAnError);
        assertThat(producer.partitionStatus()).singleElement().satisfies(status -> {
            assertThat(status.queuedRecords()).isEqualTo(3);
            assertThat(status.queuedBytes())
                    .isEqualTo((long) metric("spool-bytes"))
                    .isPositive();
            assertThat(status.oldestRecordAge()).isGreaterThan(Duration.ofMillis(40));
        });
        assertThat(metric("spool-records")).isEqualTo(3);
        assertThat(producer.discardUnsent()).isZero();

        producer.close();
        startCluster();
        restartAndDrain();

        assertThat(log()).containsExactly("a", "b", "c");
    }

    @Test
    void aCustomPartitionerIsNeverPassedOver() {
        broker.createTopic("keyed", 2);
        stopCluster();
        start("partitioner.class=" + RoundRobinPartitioner.class.getName());
        send("keyed", 0, "first").join();
        List<Integer> chosen = new ArrayList<>();
        for (String value : List.of("a", "b")) {
            producer.sendPaced(
                            new ProducerRecord<>("keyed", "same key", value),
                            (stored, failure) -> chosen.add(stored.partition()))
                    .join();
        }
        assertThat(producer.flush(Duration.ofMillis(50))).isFalse();

        startCluster();
        producer.awaitBacklog(LONG);

        assertThat(chosen).containsExactlyInAnyOrder(0, 1);
        assertThat(broker.values("keyed", 0)).hasSize(2).startsWith("first");
    }

    @Test
    void aTrickleDrainsInFewRequests() {
        stopCluster();
        start();
        IntStream.range(0, 300).forEach(i -> send("r" + i).join());

        startCluster();
        producer.awaitBacklog(LONG);

        assertThat(log()).hasSize(300);
        assertThat(broker.requestCount(Api.PRODUCE)).isLessThan(5);
    }

    @Test
    void aBatchInDoubtAtAKillIsWrittenOnce() throws IOException {
        killWithInDoubt(true, "a", "b", "c");

        start();
        send("d");
        producer.awaitBacklog(LONG);

        assertThat(log()).containsExactly("a", "b", "c", "d");
        assertThat(metric("spool-possible-duplicates")).isZero();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aBatchInDoubtThatHasBecomeTooLargeIsWrittenOnce(boolean wasWritten) throws IOException {
        String[] values = {"a".repeat(200), "b".repeat(200), "c".repeat(200)};
        killWithInDoubt(wasWritten, values);
        broker.configureTopic(ORDERS, "max.message.bytes", "350");

        restartAndDrain();

        assertThat(log()).containsExactly(values);
        assertThat(metric("spool-possible-duplicates")).isZero();
    }

    @Test
    void aBatchThatHasBecomeTooLargeOutlivesTheOnlyReplicaThatHadIt() throws IOException {
        useNodes(2);
        BrokerNode leader = broker.leader(ORDERS, 0);
        broker.nodes().stream().filter(node -> node.id() != leader.id()).forEach(BrokerNode::holdReplication);
        String[] values = {"a".repeat(200), "b".repeat(200), "c".repeat(200)};
        killWithInDoubt(true, values);
        broker.configureTopic(ORDERS, "max.message.bytes", "350");
        start();
        await("the probe's refusal", () -> metric("spool-possible-duplicates") == 3);

        leader.stop();

        assertThat(producer.awaitBacklog(LONG)).isTrue();
        assertThat(log()).containsExactly(values);
    }

    @Test
    void aBatchInDoubtThatTheBrokerMayHaveForgottenIsSentAndCounted() throws IOException {
        recordAge = A_DAY.multipliedBy(2);
        killWithInDoubt(true, "a", "b");
        broker.forgetProducers(ORDERS);

        restartAndDrain();

        assertThat(log()).containsExactly("a", "b", "a", "b");
        assertThat(metric("spool-possible-duplicates")).isEqualTo(2);
    }

    @Test
    void twoCopiesOfADirectoryLoseNothing() throws IOException {
        killWithInDoubt(true, "old");
        Path twin = copyOf(spool, "twin");

        start();
        send("from the first");
        producer.close();
        use(twin);
        start();
        send("from the second");
        producer.close();

        assertThat(log()).containsExactly("old", "from the first", "from the second");
    }

    @Test
    void refusedRecordsGoToTheDeadLetterFileAndTheirBatchMatesOn() throws IOException {
        broker.configureTopic(ORDERS, "max.message.bytes", "500");
        start(LONG_LINGER);
        send("a");
        var large = send("x".repeat(600));
        send("b");
        producer.send(new ProducerRecord<>(ORDERS, 0, clock.currentTimeMillis() + A_DAY.toMillis(), "k", "too early"));
        send("c");

        assertThat(producer.awaitBacklog(LONG)).isTrue();

        assertThat(large).isCompleted();
        assertThat(log()).containsExactly("a", "b", "c");
        assertThat(Files.readAllLines(spool.resolve("failed.jsonl")))
                .satisfiesExactly(
                        line -> assertThat(line).contains("\"TOO_LARGE\"", "\"NOT_WRITTEN\"", "x".repeat(600)),
                        line -> assertThat(line).contains("\"INVALID_RECORD\"", "\"key\":\"k\"", "too early"));
        assertThat(metric("spool-dead-letters")).isEqualTo(2);
        assertThat(metric("record-error-total")).isEqualTo(2);
    }

    @Test
    void aMissingTopicAndAMissingPermissionKeepRecordsWaiting() {
        Fault denied = broker.onEvery(Api.PRODUCE).failWith(KafkaError.TOPIC_AUTHORIZATION_FAILED);
        start();
        send("denied").join();
        send("later", 0, "missing").join();
        denied.awaitHits(3);
        assertThat(producer.partitionStatus())
                .extracting(status -> status.lastError().orElse(""))
                .satisfiesExactly(
                        error -> assertThat(error).contains("UNKNOWN_TOPIC_OR_PARTITION"),
                        error -> assertThat(error).contains("TOPIC_AUTHORIZATION_FAILED"));

        denied.clear();
        broker.createTopic("later", 1);

        assertThat(producer.awaitBacklog(LONG)).isTrue();
        assertThat(log()).containsExactly("denied");
        assertThat(broker.values("later")).containsExactly("missing");
    }

    @Test
    void aRefusedLoginKeepsRecordsWaiting() {
        broker.close();
        broker = MiniBroker.builder().sasl("PLAIN").user("shop", "old").start();
        start("security.protocol=SASL_PLAINTEXT", "sasl.mechanism=PLAIN", "sasl.username=shop", "sasl.password=new");
        send("a").join();
        await("the login is refused", this::anyHasAnError);

        broker.setPassword("shop", "new");

        assertThat(producer.awaitBacklog(LONG)).isTrue();
        assertThat(log()).containsExactly("a");
    }

    @Test
    void aFullSpoolIsBackPressureAndRecoversByItself() throws IOException {
        stopCluster();
        start("spool.max.bytes=262144", "max.block.ms=200");
        int accepted = 0;
        CompletableFuture<RecordMetadata> last = send("x".repeat(2000));
        for (; last.handle((stored, failure) -> failure == null).join(); last = send("x".repeat(2000))) accepted++;

        assertThat(assertFailed(last, Reason.BUFFER_FULL, NOT_WRITTEN))
                .hasMessageContaining("spool.max.bytes (262144)");
        assertThat(metric("spool-disk-bytes")).isBetween(150_000.0, 262_144.0);
        assertThat(metric("spool-available-bytes")).isZero();

        startCluster();
        producer.awaitBacklog(LONG);
        await(
                "there is room",
                () -> !producer.trySend(record(ORDERS, 0, "x".repeat(2000))).isCompletedExceptionally());
        producer.awaitBacklog(LONG);
        assertThat(log()).hasSize(accepted + 1);
    }

    @Test
    void aBacklogThatIsOverALoweredLimitStillDrains() {
        stopCluster();
        start("spool.max.bytes=2097152");
        IntStream.range(0, 1200).forEach(i -> send("x".repeat(1000)));
        producer.close();

        startCluster();
        start("spool.max.bytes=524288");

        assertThat(producer.awaitBacklog(LONG)).isTrue();
        assertThat(log()).hasSize(1200);
    }

    @Test
    void aLargeRefusedRecordDoesNotBlockAFullSpool() {
        broker.configureTopic(ORDERS, "max.message.bytes", "50000");
        stopCluster();
        start("spool.max.bytes=1048576", "max.block.ms=0");
        send("\0".repeat(100_000)).join();
        int accepted = 0;
        while (send("x".repeat(10_000)).exceptionally(full -> null).join() != null) accepted++;

        startCluster();

        assertThat(producer.awaitBacklog(LONG)).isTrue();
        assertThat(log()).hasSize(accepted);
        assertThat(spool.resolve("failed.jsonl").toFile().length()).isBetween(100_000L, 140_000L);
    }

    @Test
    void underAlwaysNoRecordSucceedsIntoAFileThatWasRemoved() throws IOException {
        stopCluster();
        start("spool.sync=always");
        send("a").join();
        Files.delete(spool.resolve("000000000001.spool"));

        assertThatThrownBy(send("b")::join).hasMessageContaining("000000000001.spool");
    }

    @Test
    void damageIsSetAsideAndTheRestIsSent() throws IOException {
        stopCluster();
        start();
        Stream.of("before", "spoilt", "after").forEach(value -> send(value).join());
        producer.close();
        Path segment = spool.resolve("000000000001.spool");
        String bytes = Files.readString(segment, ISO_8859_1);
        Files.writeString(segment, bytes.replace("spoilt", "spoils"), ISO_8859_1);

        startCluster();
        restartAndDrain();
        producer.close();

        assertThat(log()).containsExactly("before", "after");
        assertThat(metric("spool-damaged-bytes")).isPositive();
        assertThat(metric("spool-lost-records")).isEqualTo(1);
        assertThat(spool.toFile().list()).containsExactlyInAnyOrder("lock", "000000000001.damaged");
    }

    @Test
    void aBacklogForAnotherClusterIsRefusedAndKept() throws IOException {
        stopCluster();
        start();
        send("a").join();
        producer.close();
        Spool other = new Spool(FileDisk.open(spool), new Spool.Options(1 << 30, 0, false), damage -> {});
        other.setClusterId("elsewhere");
        other.close();

        startCluster();
        start();

        assertThatThrownBy(() -> producer.awaitBacklog(LONG))
                .hasMessageContainingAll(spool.toString(), "cluster elsewhere");
        assertFailed(send("b"), Reason.PRODUCER_FAILED, NOT_WRITTEN);
        producer.close();
        assertThat(log()).isEmpty();
        assertThat(new SpoolContents(FileDisk.openToWatch(spool)).backlogs())
                .extracting(QueueSize::records)
                .containsExactly(1L);
    }

    @Test
    void aDirectoryThatCannotBeUsedIsRefusedByName() throws IOException {
        try (FileDisk unused = FileDisk.open(spool)) {
            assertThatThrownBy(this::start)
                    .isInstanceOf(ConfigException.class)
                    .hasMessageContainingAll("spool.dir", spool.toString(), "locked");
        }

        use(Files.createFile(folder.resolve("file")));
        assertThatThrownBy(this::start).isInstanceOf(ConfigException.class).hasMessageContaining("is not a directory");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "transactional.id=t",
                "acks=1",
                "enable.idempotence=false",
                "retries=0",
                "enable.gapless.guarantee=true",
                "max.request.size=200000000"
            })
    void settingsThatASpoolCannotKeepAreRefused(String setting) {
        assertThatThrownBy(() -> start(setting))
                .isInstanceOf(ConfigException.class)
                .hasMessageContainingAll("spool.", setting.split("=", 2)[0]);
        assertThat(spool).doesNotExist();
    }

    @Test
    void anInterruptedCallerDoesNotHarmTheSpool() {
        start("spool.sync=always");
        Thread.currentThread().interrupt();
        var first = send("a");
        assertThat(Thread.interrupted()).isTrue();

        first.join();
        send("b");

        assertThat(producer.awaitBacklog(LONG)).isTrue();
        assertThat(log()).containsExactly("a", "b");
    }

    private void killWithInDoubt(boolean written, String... values) throws IOException {
        FutureRequests next = broker.onNext(Api.PRODUCE);
        Fault silence = written ? next.appendThenGoSilent() : next.goSilent();
        start(LONG_LINGER);
        producer.partitionsFor(ORDERS);
        long timestamp = clock.currentTimeMillis() - recordAge.toMillis();
        for (String value : values) producer.send(new ProducerRecord<>(ORDERS, 0, timestamp, null, value));
        producer.flush();
        silence.awaitHit();
        Path left = copyOf(spool, "killed");
        producer.close(Duration.ZERO);
        use(left);
    }

    private Path copyOf(Path directory, String name) throws IOException {
        Path copy = Files.createDirectory(folder.resolve(name));
        for (String file : directory.toFile().list()) Files.copy(directory.resolve(file), copy.resolve(file));
        return copy;
    }

    private void use(Path directory) {
        spool = directory;
        extraSettings.put("spool.dir", directory.toString());
    }

    private void restartAndDrain() {
        start();
        assertThat(producer.awaitBacklog(LONG)).isTrue();
    }

    private List<CompletableFuture<RecordMetadata>> sendKeyed(int from, int to) {
        return IntStream.range(from, to)
                .mapToObj(i -> producer.send(new ProducerRecord<>("keyed", keyOf(i), Integer.toString(i))))
                .toList();
    }

    private static String keyOf(int record) {
        return "key-" + record % 37;
    }

    private void stopCluster() {
        broker.nodes().forEach(BrokerNode::stop);
    }

    private void startCluster() {
        broker.nodes().forEach(BrokerNode::start);
    }
}
