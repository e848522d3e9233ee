package io.sluice.producer.hazards;

import static io.sluice.broker.Api.METADATA;
import static io.sluice.broker.Api.PRODUCE;
import static io.sluice.producer.Delivery.MAYBE_WRITTEN;
import static io.sluice.producer.Delivery.NOT_WRITTEN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.tuple;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.sluice.broker.BrokerNode;
import io.sluice.broker.Fault;
import io.sluice.producer.Delivery;
import io.sluice.producer.DeliveryException;
import io.sluice.producer.Node;
import io.sluice.producer.PartitionStatus;
import io.sluice.producer.ProducerProbe;
import io.sluice.producer.Reason;
import io.sluice.producer.RecordMetadata;
import io.sluice.producer.internal.memory.Account;
import io.sluice.producer.internal.memory.MemoryBudget;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.RepetitionInfo;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Ways in which producers have hung. {@link CallbacksTest} and {@link StalledPartitionsTest} tell the longer ones. */
class HangsTest extends Story {
    /** KAFKA-4228. */
    @Test
    void whenTheSenderDiesEveryPendingAndLaterRecordFailsWithTheCause() {
        startAndWriteFirst("max.in.flight.requests.per.connection=1", "buffer.memory=100000", "linger.ms=0");
        broker.onNext(PRODUCE).hold();
        var inFlight = send("in flight");
        await("it is sent", () -> inFlight() == 1);
        var queued = send("x".repeat(60_000));
        var parked = send("unknown", 0, "parked");
        var waiter = inBackground(() -> send("x".repeat(60_000)));
        await("a thread waits for memory", () -> metric("waiting-threads") == 1);
        Error cause = new OutOfMemoryError("planted");

        clock.throwOnSender(cause);
        producer.flush();

        assertThat(assertFailed(inFlight, Reason.PRODUCER_FAILED, MAYBE_WRITTEN))
                .hasCauseReference(cause);
        for (var future : List.of(queued, parked, waiter.join(), send("later"))) {
            assertThat(assertFailed(future, Reason.PRODUCER_FAILED, NOT_WRITTEN))
                    .hasCauseReference(cause);
        }
        assertThatThrownBy(() -> producer.checkHealth().join()).hasRootCause(cause);
        producer.close();
    }

    @RepeatedTest(12)
    void closeRacingWithEverythingLeavesNoFutureThreadOrSocket(RepetitionInfo repetition) {
        int round = repetition.getCurrentRepetition();
        start("client.id=racing", "buffer.memory=20000", "compression.type=" + (round % 2 == 0 ? "lz4" : "none"));
        boolean stalls = round % 3 == 0;
        if (stalls) broker.onEvery(PRODUCE).hold();
        Queue<CompletableFuture<RecordMetadata>> futures = new ConcurrentLinkedQueue<>();
        List<CompletableFuture<?>> callers = new ArrayList<>();
        for (int thread = 0; thread < 3; thread++) {
            callers.add(inBackground(() -> sendUntilClosed(futures)));
        }
        await("sending is under way", () -> stalls ? metric("waiting-threads") == 3 : futures.size() > 50 * round);

        callers.add(inBackground(() -> producer.flush(A_DAY)));
        callers.add(inBackground(() -> catchThrowable(producer::close))
                .thenAccept(thrown -> assertThat(thrown).isNull()));
        producer.close(round % 3 == 1 ? A_DAY : Duration.ZERO);

        callers.forEach(CompletableFuture::join);
        assertThat(futures).allMatch(CompletableFuture::isDone);
        await("all memory is given back", () -> freeBytes() == 20_000);
        await(
                "the threads are gone",
                () -> Thread.getAllStackTraces().keySet().stream()
                        .noneMatch(thread -> thread.getName().endsWith("| racing")));
        broker.clearFaults();
        await("the sockets are closed", () -> broker.node(0).connectionCount() == 0);
        assertThat(log()).hasSizeBetween(count(futures, null), count(futures, null) + count(futures, MAYBE_WRITTEN));
    }

    @Test
    void anInterruptedWaiterKeepsItsFlagAndTheNextWaiterWakes() throws InterruptedException {
        holdMostOfTheBuffer();
        var flagAfterwards = new CompletableFuture<Boolean>();
        var refused = new CompletableFuture<CompletableFuture<RecordMetadata>>();
        Thread head = new Thread(() -> {
            refused.complete(send("x".repeat(30_000)));
            flagAfterwards.complete(Thread.currentThread().isInterrupted());
        });
        head.start();
        await("it waits", () -> metric("waiting-threads") == 1);
        var next = inBackground(() -> send("small"));
        await("both wait", () -> metric("waiting-threads") == 2);

        head.interrupt();

        assertFailed(refused.join(), Reason.INTERRUPTED, NOT_WRITTEN);
        assertThat(flagAfterwards.join()).isTrue();
        assertThat(next.join()).as("accepted, with no memory freed").isNotDone();
        head.join();
    }

    @Test
    void aWaiterThatTimesOutWakesTheNext() throws Exception {
        holdMostOfTheBuffer();
        MemoryBudget budget = ProducerProbe.engineOf(producer).budget();
        var sameLeader = new Account(budget.ledBy(broker.leader(ORDERS, 0).id()));
        var head = new FutureTask<>(
                () -> budget.reserve(sameLeader, 30_000, Duration.ofMillis(300).toNanos()));
        new Thread(head).start();
        await("it waits", () -> metric("waiting-threads") == 1 || head.isDone());

        var next = send("small");

        assertThat(head.get()).as("it got its memory").isFalse();
        assertThat(next).as("accepted, with no memory freed").isNotDone();
        broker.clearFaults();
        assertThat(next.join().offset()).isEqualTo(2);
    }

    @Test
    void aSilentConnectionIsDroppedAtTheRequestTimeoutAndItsBatchRetried() {
        startAndWriteFirst();
        Fault silence = broker.onNext(PRODUCE).appendThenGoSilent();
        var future = send("a");
        silence.awaitHit();

        skip(REQUEST_TIMEOUT.minusMinutes(2));
        assertThat(metric("record-retry-total")).isZero();
        skip(Duration.ofMinutes(2));

        assertThat(future.join().offset()).isOne();
        assertThat(log()).containsExactly("first", "a");
    }

    /** KIP-899. */
    @Test
    void whenEveryBrokerMovesTheBootstrapNameIsLookedUpAfresh() {
        useNodes(2);
        broker.node(1).stop();
        AtomicBoolean published = new AtomicBoolean();
        resolver = host -> {
            if (host.equals("new.test") && !published.get()) throw new UnknownHostException(host);
            return List.of(InetAddress.getByName("127.0.0.1"));
        };
        startAndWriteFirst("bootstrap.servers=old.test:" + broker.node(0).port() + ",new.test:"
                + broker.node(1).port());

        broker.node(0).moveToNewPort();
        var future = send("a");
        await("the broker is missed", this::anyHasAnError);
        broker.node(1).start();
        published.set(true);

        assertThat(future.join().offset()).isOne();
        assertThat(producer.checkHealth().join())
                .extracting(Node::port)
                .contains(broker.node(0).port());
    }

    @Test
    void aStaleBrokerDoesNotLeadBackToAnOldLeader() {
        useNodes(3);
        startAndWriteFirst("bootstrap.servers=" + broker.node(0).address(), "metadata.max.age.ms=1");
        broker.node(0).freezeMetadata();
        broker.moveLeader(ORDERS, 0, 1);
        send("a").join();
        long writesAtOldLeader = broker.node(0).requestCount(PRODUCE);
        long staleAnswers = broker.node(0).requestCount(METADATA);

        await("the stale broker has answered again and again", () -> {
            send("later").join();
            return broker.node(0).requestCount(METADATA) > staleAnswers + 10;
        });

        assertThat(broker.node(0).requestCount(PRODUCE)).isEqualTo(writesAtOldLeader);
    }

    @Test
    void aStaleBrokerIsNotTheOnlyOneAsked() {
        useNodes(3);
        startAndWriteFirst("bootstrap.servers=" + broker.node(0).address());
        broker.node(0).freezeMetadata();

        broker.moveLeader(ORDERS, 0, 1);

        assertThat(send("a").join().offset()).isOne();
    }

    @Test
    void staleMetadataCausesNoStormOfRefreshes() {
        useNodes(2);
        startAndWriteFirst(ONE_RECORD_PER_BATCH, "retry.backoff.ms=50", "retry.backoff.max.ms=100");
        broker.nodes().forEach(BrokerNode::freezeMetadata);
        broker.moveLeader(ORDERS, 0, 1);
        long startNanos = System.nanoTime();
        long lookupsBefore = broker.requestCount(METADATA);

        for (int i = 0; i < 100; i++) send("a");
        await("it has asked several times", () -> broker.requestCount(METADATA) >= lookupsBefore + 6);

        long lookups = broker.requestCount(METADATA) - lookupsBefore;
        assertThat(lookups)
                .as("at most one for each backoff, less its jitter")
                .isLessThanOrEqualTo(2 + (System.nanoTime() - startNanos) / 40_000_000);
        broker.nodes().forEach(BrokerNode::thawMetadata);
        producer.flush();
        assertThat(log()).hasSize(101);
    }

    @Test
    void throttlingPausesTheProducerAndTimesNothingOut() {
        startAndWriteFirst(ONE_RECORD_PER_BATCH);
        broker.onNext(PRODUCE).throttle(REQUEST_TIMEOUT.multipliedBy(3));
        var futures = pipeline(2, "throttled", "behind it");
        futures.get(0).join();

        send("paused");
        skip(REQUEST_TIMEOUT.multipliedBy(2));

        assertThat(producer.partitionStatus())
                .extracting(PartitionStatus::batchesInFlight, PartitionStatus::queuedRecords)
                .containsExactly(tuple(1, 2L));
        assertThat(producer.partitionStatus().get(0).lastError().orElseThrow()).contains("throttled this producer");
        assertThat(metric("record-retry-total")).isZero();
    }

    @Test
    void sendingGoesOnWhenTheThrottleTimeIsOver() {
        startAndWriteFirst();
        broker.onNext(PRODUCE).throttle(Duration.ofMillis(100));
        send("throttled").join();

        assertThat(send("next").join().offset()).isEqualTo(2);
        assertThat(metric("record-retry-total")).isZero();
    }

    @ParameterizedTest
    @ValueSource(ints = {-400, 400})
    void aJumpOfTheWallClockMovesNoDeadline(int days) {
        startAndWriteFirst(LONG_LINGER);
        broker.onEvery(PRODUCE).goSilent();
        var future = send("a");

        clock.setWallClockOff(Duration.ofDays(days));

        skip(Duration.ofMinutes(5));
        assertThat(inFlight()).as("still lingering").isZero();
        skip(Duration.ofMinutes(5));
        assertThat(inFlight()).isOne();
        skip(Duration.ofMinutes(45));
        assertThat(producer.partitionStatus().get(0).queuedRecords()).isOne();
        skip(Duration.ofMinutes(5));
        assertFailed(future, Reason.TIMED_OUT, MAYBE_WRITTEN);
    }

    @Test
    void anIdleProducerSleepsUntilItsMetadataIsOld() throws InterruptedException {
        startAndWriteFirst();
        skip(Duration.ofMinutes(1));
        assertThat(Duration.ofNanos(ProducerProbe.nextDeadlineNanos(producer))).isGreaterThanOrEqualTo(A_DAY);
        double turns = metric("select-total");

        Thread.sleep(300); // the only way to see that nothing happens

        assertThat(metric("select-total") - turns).isLessThanOrEqualTo(3);
    }

    @Test
    void tenThousandVirtualThreadsWaitOnOneCarrier(@TempDir Path folder) throws Exception {
        String javaHome =
                Runtime.version().feature() >= 21 ? System.getProperty("java.home") : System.getenv("JAVA25_HOME");
        assumeTrue(javaHome != null && !javaHome.isBlank(), "Virtual threads need JDK 21 or later: set JAVA25_HOME");

        String arrived = ChildJvm.run(
                javaHome,
                folder,
                List.of("-Djdk.virtualThreadScheduler.parallelism=1", "-Djdk.virtualThreadScheduler.maxPoolSize=1"),
                VirtualSenders.class);

        assertThat(arrived).isEqualTo(String.valueOf(VirtualSenders.THREADS));
    }

    /** On JDK 21 to 23 a monitor pins a virtual thread, which a run on a later JDK cannot show. */
    @Test
    void noCallHoldsAMonitorWhileItWaits() throws InterruptedException {
        holdMostOfTheBuffer();
        var pending = send("small");
        List<Runnable> calls = List.of(
                () -> send("x".repeat(30_000)),
                pending::join,
                producer::flush,
                () -> producer.partitionsFor("unknown"),
                producer::close);

        List<Thread> threads = new ArrayList<>();
        for (Runnable call : calls) {
            Thread thread = new Thread(() -> catchThrowable(call::run));
            threads.add(thread);
            thread.start();
            await("it is parked", () -> LockSupport.getBlocker(thread) != null);
            ThreadInfo waiting =
                    ManagementFactory.getThreadMXBean().getThreadInfo(new long[] {thread.getId()}, true, false)[0];
            assertThat(waiting.getLockedMonitors()).isEmpty();
        }

        producer.close(Duration.ZERO);
        for (Thread thread : threads) thread.join();
    }

    @Test
    void aCloseWithNoTimeSendsNothingThatLingersThoughTheSenderIsAwake() throws InterruptedException {
        startAndWriteFirst(LONG_LINGER);
        var lingering = send("lingering");
        var engine = ProducerProbe.engineOf(producer);
        Thread closing = new Thread(() -> producer.close(Duration.ZERO));

        synchronized (engine.budget()) { // This stops the close after its first step.
            closing.start();
            await("the close has begun", engine::isClosed);
            engine.mailbox().endLinger();
            for (int turn = 0; turn < 2; turn++) {
                var started = new CompletableFuture<Long>();
                engine.mailbox().post(started::complete);
                await("the Sender takes a turn", started::isDone);
            }
        }
        closing.join();

        assertFailed(lingering, Reason.CLOSED, NOT_WRITTEN);
        assertThat(log()).containsExactly("first");
    }

    /** Leaves room for a small record, but not for one of 30 kB. */
    private void holdMostOfTheBuffer() {
        startAndWriteFirst("buffer.memory=100000", "max.block.ms=" + A_DAY.toMillis());
        Fault held = broker.onNext(PRODUCE).hold();
        send("x".repeat(70_000));
        held.awaitHit();
    }

    private long freeBytes() {
        return ProducerProbe.engineOf(producer).budget().freeBytes();
    }

    private IllegalStateException sendUntilClosed(Queue<CompletableFuture<RecordMetadata>> futures) {
        return assertThrows(IllegalStateException.class, () -> {
            while (true) futures.add(send("x".repeat(100)));
        });
    }

    /** How many ended that way; null stands for success. */
    private static int count(Queue<CompletableFuture<RecordMetadata>> futures, Delivery delivery) {
        return (int) futures.stream()
                .map(future -> future.handle((metadata, failure) ->
                                failure == null ? null : ((DeliveryException) failure).delivery())
                        .join())
                .filter(ending -> ending == delivery)
                .count();
    }
}
