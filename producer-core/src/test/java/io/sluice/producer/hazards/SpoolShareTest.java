package io.sluice.producer.hazards;

import static io.sluice.producer.Delivery.NOT_WRITTEN;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.Api;
import io.sluice.broker.BrokerNode;
import io.sluice.broker.Fault;
import io.sluice.broker.KafkaError;
import io.sluice.producer.Reason;
import io.sluice.producer.RecordMetadata;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The part of a spool that is kept for partitions that make progress. */
class SpoolShareTest extends Story {
    private static final Duration LONG = Duration.ofMinutes(1);
    private static final String VALUE = "x".repeat(4000);

    @BeforeEach
    void startWithASmallSpool(@TempDir Path spool) {
        start("spool.dir=" + spool, "spool.max.bytes=2097152");
    }

    @Test
    void aMisspeltTopicLeavesRoomForOthersAndGoesOnOnceItExists() {
        int accepted = flood("odrers");

        assertThat(assertFailed(trySend("odrers"), Reason.BUFFER_FULL, NOT_WRITTEN))
                .hasMessageContaining("kept for partitions that make progress");
        assertOthersGoOn();

        broker.createTopic("odrers", 1);
        assertThat(producer.awaitBacklog(LONG)).isTrue();
        assertThat(broker.values("odrers")).hasSize(accepted);
    }

    @Test
    void aPartitionThatIsRefusedLeavesRoomForOthersUntilItRecovers() {
        broker.createTopic("stuck", 1);
        Fault refusing = broker.onEvery(Api.PRODUCE).forTopic("stuck").failWith(KafkaError.NOT_ENOUGH_REPLICAS);
        send("stuck", 0, VALUE).join();
        refusing.awaitHits(2);
        send("stuck", 0, VALUE).join();
        await("the Sender has finished with that write", this::anyHasAnError);

        flood("stuck");
        assertOthersGoOn();

        refusing.clear();
        send("stuck", 0, VALUE).join();
        assertThat(producer.awaitBacklog(LONG)).isTrue();
    }

    @Test
    void inAnOutageTheWholeSpoolIsOpen() {
        double emptyBytes = metric("spool-available-bytes");
        producer.partitionsFor(ORDERS);
        broker.nodes().forEach(BrokerNode::stop);
        send(VALUE).join();
        await("the outage is known", this::anyHasAnError);

        flood(ORDERS);

        assertThat(metric("spool-disk-bytes")).isGreaterThan(emptyBytes * 7 / 8);
        assertThat(metric("spool-available-bytes")).isZero();
    }

    @Test
    void aStoredBatchHasLeftTheBufferWhenFlushReturns() {
        broker.createTopic("wide", 200);
        producer.partitionsFor("wide");
        broker.nodes().forEach(BrokerNode::stop);
        send("wide", 0, "first").join();
        await("the outage is known", this::anyHasAnError);
        producer.flush();
        double freeBytes = metric("buffer-available-bytes");

        for (int round = 1; round <= 20; round++) {
            for (int partition = 0; partition < 200; partition++) send("wide", partition, "next");
            producer.flush();

            assertThat(metric("buffer-available-bytes")).isEqualTo(freeBytes);
            assertThat(metric("spool-records")).isEqualTo(1 + round * 200);
        }
    }

    private void assertOthersGoOn() {
        assertThat(metric("spool-available-bytes")).isGreaterThan(metric("spool-disk-bytes") / 4);
        for (int i = 0; i < 200; i++) send(VALUE);
        await("the healthy topic has all of its records", () -> log().size() == 200);
    }

    /** Sends until the spool takes no more although nothing is left in memory. Returns how many it took. */
    private int flood(String topic) {
        int accepted = 0;
        for (int before = -1; accepted > before; producer.flush()) {
            before = accepted;
            while (!trySend(topic).isCompletedExceptionally()) accepted++;
        }
        return accepted;
    }

    private CompletableFuture<RecordMetadata> trySend(String topic) {
        return producer.trySend(record(topic, 0, VALUE));
    }
}
