package io.sluice.producer.hazards;

import static io.sluice.broker.Api.PRODUCE;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.BrokerNode;
import io.sluice.broker.Fault;
import io.sluice.producer.ProducerProbe;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Spooled batches go through the same loop as any other, and so get its handling of sizes, slow links and idle topics. */
class SpoolDeliveryTest extends Story {
    private static final Duration LONG = Duration.ofMinutes(1);
    private static final String KILOBYTE = "x".repeat(1_000);

    @BeforeEach
    void useASpool(@TempDir Path spool) {
        extraSettings.put("spool.dir", spool.toString());
    }

    @Test
    void aPartitionHasOneBatchOnTheWire() {
        start(ONE_RECORD_PER_BATCH);
        sendAndDrain(1);
        broker.leader(ORDERS, 0).freeze();

        sendAll("a", "b", "c").forEach(CompletableFuture::join);
        await("a batch is in flight", () -> inFlight() > 0);
        send("d").join();

        assertThat(inFlight()).isOne();
    }

    @Test
    void requestsThatAlwaysTimeOutGetSmaller() {
        broker.growTopic(ORDERS, 8);
        broker.nodes().forEach(BrokerNode::stop);
        start(LONG_LINGER);
        IntStream.range(0, 800).forEach(i -> send(ORDERS, i % 8, KILOBYTE));
        producer.flush();
        Fault tooSlow = broker.onEvery(PRODUCE).largerThan(300_000).goSilent();
        broker.nodes().forEach(BrokerNode::start);

        tooSlow.awaitHit();
        await("the backlog has left", () -> {
            skip(REQUEST_TIMEOUT);
            return producer.awaitBacklog(Duration.ofMillis(500));
        });

        assertThat(broker.values(ORDERS)).hasSize(800);
    }

    @Test
    void batchesGrowAgainOnceTheTopicsLimitIsRaised() {
        broker.configureTopic(ORDERS, "max.message.bytes", "10000");
        start(LONG_LINGER);
        sendAndDrain(300);
        broker.configureTopic(ORDERS, "max.message.bytes", "1000000");
        skip(Duration.ofMinutes(1));
        IntStream.range(0, 8).forEach(round -> sendAndDrain(300));

        assertThat(sendAndDrain(200)).isOne();
    }

    @Test
    void aBacklogIsMergedForALeaderThatAnswersSlowly() {
        broker.nodes().forEach(BrokerNode::stop);
        start(LONG_LINGER, "batch.size=50000");
        IntStream.range(0, 5_000).forEach(i -> send(KILOBYTE));
        producer.flush();
        broker.onEvery(PRODUCE).appendThenDelay(Duration.ofMillis(10));

        broker.nodes().forEach(BrokerNode::start);

        assertThat(producer.awaitBacklog(LONG)).isTrue();
        assertThat(log()).hasSize(5_000);
        assertThat(broker.requestCount(PRODUCE))
                .as("requests for over 100 stored batches")
                .isLessThan(50);
    }

    /** If it started again under its former numbers, the broker would take its batches for retries and drop them. */
    @Test
    void aTopicThatWentIdleIsForgottenAndLosesNothingWhenItIsUsedAgain() {
        start("metadata.max.idle.ms=60000");
        for (int round = 1; round <= 3; round++) {
            sendAndDrain(1);
            assertThat(log()).hasSize(round);
            await("the topic is forgotten", () -> {
                skip(Duration.ofMinutes(2));
                return !ProducerProbe.knowsPartitionsOf(producer, ORDERS);
            });
        }
    }

    /** Returns how many requests that took. */
    private long sendAndDrain(int records) {
        long before = broker.requestCount(PRODUCE);
        IntStream.range(0, records).forEach(i -> send(KILOBYTE));
        assertThat(producer.awaitBacklog(LONG)).isTrue();
        return broker.requestCount(PRODUCE) - before;
    }
}
