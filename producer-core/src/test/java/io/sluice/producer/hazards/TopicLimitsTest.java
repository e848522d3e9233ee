package io.sluice.producer.hazards;

import static io.sluice.broker.Api.PRODUCE;
import static io.sluice.producer.Delivery.MAYBE_WRITTEN;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.Fault;
import io.sluice.broker.FutureRequests;
import io.sluice.broker.KafkaError;
import io.sluice.producer.Reason;
import io.sluice.producer.RecordMetadata;
import java.math.BigInteger;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Our batches are larger than Apache's, so they meet topics' size limits that its batches never do. */
class TopicLimitsTest extends Story {
    private static final String KILOBYTE = "x".repeat(996);

    @ParameterizedTest
    @ValueSource(strings = {"connection", "leader"})
    void aBatchInDoubtThatIsOverTheLimitArrivesOnce(String lost) {
        broker.configureTopic(ORDERS, "max.message.bytes", "100000");
        startAndWriteFirst("linger.ms=200");
        FutureRequests first = broker.onNext(PRODUCE);
        Fault fault = lost.equals("leader") ? first.failWith(KafkaError.NOT_LEADER_OR_FOLLOWER) : first.disconnect();

        var futures = burst(1_000);
        producer.flush();

        assertThat(fault.hits()).isOne();
        assertThat(offsets(futures))
                .isEqualTo(LongStream.rangeClosed(1, 1_000).boxed().toList());
        assertThat(log()).hasSize(1_001).doesNotHaveDuplicates();
    }

    @Test
    void aBatchThatWasWrittenBeforeTheLimitFellIsNotWrittenAgainInParts() {
        startAndWriteFirst(LONG_LINGER);
        broker.onNext(PRODUCE).appendThenDisconnect();
        broker.onNext(PRODUCE).failWith(KafkaError.MESSAGE_TOO_LARGE);

        var futures = burst(50);
        producer.flush();

        futures.forEach(future -> assertFailed(future, Reason.REJECTED, MAYBE_WRITTEN));
        assertThat(log()).hasSize(51).doesNotHaveDuplicates();
    }

    @Test
    void aRecordOverTheLimitWhoseRequestIsLostFailsAlone() {
        broker.configureTopic(ORDERS, "max.message.bytes", "100000");
        startAndWriteFirst(LONG_LINGER);
        broker.onNext(PRODUCE).disconnect();

        var tooLarge = send("x".repeat(150_000));
        var others = burst(300);
        producer.flush();

        assertFailed(tooLarge, Reason.TOO_LARGE, MAYBE_WRITTEN);
        assertThat(offsets(others))
                .isEqualTo(LongStream.rangeClosed(1, 300).boxed().toList());
    }

    @Test
    void largeRecordsShareBatchesFromTheStartIfTheBatchSizeIsSet() {
        start(LONG_LINGER, "batch.size=1000000");

        for (int i = 0; i < 100; i++) send("x".repeat(20_000));
        producer.flush();

        assertThat(broker.requestCount(PRODUCE)).isEqualTo(3);
    }

    /** As on a link too slow to carry a megabyte within the timeout. */
    @Test
    void requestsThatAlwaysTimeOutGetSmaller() {
        broker.growTopic(ORDERS, 8);
        startAndWriteFirst(LONG_LINGER);
        Fault tooSlow = broker.onEvery(PRODUCE).largerThan(600_000).goSilent();

        for (int i = 0; i < 800; i++) send(ORDERS, i % 8, KILOBYTE);
        var flushed = inBackground(() -> producer.flush(A_DAY));
        tooSlow.awaitHit();
        skip(REQUEST_TIMEOUT);

        assertThat(flushed.join()).isTrue();
        assertThat(broker.values(ORDERS)).hasSize(801);
    }

    @Test
    void withoutIdempotenceASplitKeepsTheOrder() {
        broker.configureTopic(ORDERS, "max.message.bytes", "100000");
        startAndWriteFirst(LONG_LINGER, "enable.idempotence=false");

        var futures = burst(300);
        producer.flush();

        assertThat(offsets(futures)).isSorted();
    }

    @Test
    void withNoAnswersToLearnFromBatchesStaySmall() {
        broker.configureTopic(ORDERS, "max.message.bytes", "100000");
        start(LONG_LINGER, "acks=0");

        burst(300);
        producer.flush();

        assertThat(broker.awaitRecords(ORDERS, 300)).hasSize(300);
    }

    /** The broker stores these batches uncompressed, so one of a few hundred bytes can be over its limit. */
    @Test
    void aLimitLearntFromZerosDoesNotShrinkLaterBatches() {
        broker.configureTopic(ORDERS, "max.message.bytes", "100000");
        broker.configureTopic(ORDERS, "compression.type", "uncompressed");
        startAndWriteFirst(LONG_LINGER, "compression.type=zstd");
        for (int i = 0; i < 2_000; i++) send("\0".repeat(1_000));
        producer.flush();
        assertThat(metric("batch-split-total")).isPositive();
        long requestsBefore = broker.requestCount(PRODUCE);

        Random random = new Random(1);
        for (int i = 0; i < 20_000; i++) send(new BigInteger(400, random).toString(16));
        producer.flush();

        assertThat(log()).hasSize(22_001);
        assertThat(broker.requestCount(PRODUCE) - requestsBefore)
                .as("Apache's client takes 139")
                .isLessThan(139);
    }

    @Test
    void batchesGrowAgainOnceTheLimitIsRaised() {
        broker.configureTopic(ORDERS, "max.message.bytes", "10000");
        startAndWriteFirst(LONG_LINGER);
        burst(300);
        producer.flush();
        broker.configureTopic(ORDERS, "max.message.bytes", "1000000");
        skip(Duration.ofMinutes(1));
        for (int round = 0; round < 8; round++) {
            burst(300);
            producer.flush();
        }
        long requestsBefore = broker.requestCount(PRODUCE);

        burst(200);
        producer.flush();

        assertThat(broker.requestCount(PRODUCE) - requestsBefore).isOne();
    }

    private List<CompletableFuture<RecordMetadata>> burst(int records) {
        return IntStream.range(0, records)
                .mapToObj(number -> send("%04d".formatted(number) + KILOBYTE))
                .toList();
    }
}
