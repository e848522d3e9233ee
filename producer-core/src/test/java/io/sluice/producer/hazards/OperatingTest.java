package io.sluice.producer.hazards;

import static io.sluice.broker.Api.METADATA;
import static io.sluice.broker.Api.PRODUCE;
import static io.sluice.producer.Delivery.NOT_WRITTEN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.sluice.broker.Fault;
import io.sluice.broker.KafkaError;
import io.sluice.producer.Node;
import io.sluice.producer.Reason;
import io.sluice.producer.TimeoutException;
import io.sluice.producer.TopicPartition;
import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What an application can see and do during an outage. */
class OperatingTest extends Story {
    @Test
    void discardingDropsOnlyWhatNoBrokerCanHave() {
        startAndWriteFirst(ONE_RECORD_PER_BATCH, "max.in.flight.requests.per.connection=1");
        var parked = send("unknown", 0, "parked");
        Fault held = broker.onNext(PRODUCE).hold();
        var futures = sendAll("in flight", "queued", "queued too");
        held.awaitHit();

        assertThat(producer.discardUnsent()).isEqualTo(3);
        held.clear();

        assertThat(futures.get(0).join().offset()).isOne();
        Stream.of(parked, futures.get(1), futures.get(2))
                .forEach(future -> assertFailed(future, Reason.DISCARDED, NOT_WRITTEN));
        send("next").join();
        assertThat(log()).containsExactly("first", "in flight", "next");
    }

    @ParameterizedTest
    @CsvSource({"NOT_ENOUGH_REPLICAS, 1, first next", "REQUEST_TIMED_OUT, 0, first retried next"})
    void aBatchThatAwaitsItsRetryIsDiscardedUnlessItIsInDoubt(KafkaError error, long dropped, String expected) {
        startAndWriteFirst("retry.backoff.ms=300000", "retry.backoff.max.ms=300000");
        broker.onNext(PRODUCE).failWith(error);
        send("retried");
        await("it is refused", () -> metric("record-retry-total") == 1);

        assertThat(producer.discardUnsent()).isEqualTo(dropped);

        skip(Duration.ofMinutes(7));
        send("next").join();
        assertThat(log()).containsExactly(expected.split(" "));
    }

    @Test
    void aHealthCheckCompletesWhenTheClusterAnswers() {
        broker.node(0).stop();
        start();
        var health = producer.checkHealth();
        skip(Duration.ZERO);
        assertThat(health).isNotDone();

        broker.node(0).start();

        assertThat(health.join())
                .extracting(Node::port)
                .containsExactly(broker.node(0).port());
        assertThat(broker.requestCount(PRODUCE)).isZero();
    }

    @Test
    void aHealthCheckIsNotAnsweredFromMemory() {
        startAndWriteFirst("max.block.ms=600000");
        broker.node(0).stop();
        var parked = send("unknown", 0, "shows the last error");
        var health = producer.checkHealth();
        await(
                "connecting fails",
                () -> producer.partitionStatus().get(0).lastError().orElse("").contains("Cannot connect"));

        skip(Duration.ofMinutes(10));

        assertThat(catchThrowable(health::join))
                .cause()
                .isInstanceOf(TimeoutException.class)
                .hasMessageContaining("max.block.ms")
                .hasMessageContaining(broker.node(0).address());
        assertThat(parked).isNotDone();
    }

    @Test
    void partitionStatusSaysWhatIsStuckAndWhy() {
        broker.growTopic(ORDERS, 2);
        startAndWriteFirst("retry.backoff.ms=1200000", "retry.backoff.max.ms=1200000");
        assertThat(producer.partitionStatus()).isEmpty();
        broker.onNext(PRODUCE).failWith(KafkaError.NOT_ENOUGH_REPLICAS);
        send(ORDERS, 1, "a");
        await("it is refused", () -> metric("record-retry-total") == 1);
        var last = send(ORDERS, 1, "x".repeat(1_000));
        skip(Duration.ofMinutes(5));

        assertThat(producer.partitionStatus()).singleElement().satisfies(status -> {
            assertThat(status.partition()).isEqualTo(new TopicPartition(ORDERS, 1));
            assertThat(status.leader().orElseThrow().port())
                    .isEqualTo(broker.node(0).port());
            assertThat(status.queuedRecords()).isEqualTo(2);
            assertThat(status.queuedBytes()).isGreaterThan(1_000);
            assertThat(status.batchesInFlight()).isZero();
            assertThat(status.oldestRecordAge()).isBetween(Duration.ofMinutes(5), Duration.ofMinutes(7));
            assertThat(status.lastError().orElseThrow()).contains("NOT_ENOUGH_REPLICAS");
            assertThat(status.halted()).isFalse();
        });

        skip(Duration.ofMinutes(20));
        last.join();
        assertThat(producer.partitionStatus()).isEmpty();
    }

    @Test
    void aRefusalThatRepeatsOnManyPartitionsIsLoggedWhenItBeginsAndWhenItEnds() {
        broker.growTopic(ORDERS, 50);
        startAndWriteFirst(ONE_RECORD_PER_BATCH);
        try (CapturedLog log = new CapturedLog()) {
            broker.onNext(30, PRODUCE).failWith(KafkaError.NOT_ENOUGH_REPLICAS);

            offsets(IntStream.range(0, 200)
                    .mapToObj(i -> send(ORDERS, i % 50, "a"))
                    .toList());

            assertThat(log.lines())
                    .satisfiesExactly(
                            line -> assertThat(line).contains("WARN", "orders-", "NOT_ENOUGH_REPLICAS"),
                            line -> assertThat(line).contains("INFO", "orders-", "again"));
        }
    }

    @Test
    void aBrokerThatIsDownIsLoggedWhenItGoesAndWhenItReturns() {
        AtomicInteger dials = new AtomicInteger();
        resolver = host -> {
            dials.incrementAndGet();
            return List.of(InetAddress.getByName("127.0.0.1"));
        };
        broker.node(0).stop();
        try (CapturedLog log = new CapturedLog()) {
            start("bootstrap.servers=" + broker.node(0).address());
            var future = send("a");
            await("it has dialled again and again", () -> dials.get() > 10);
            broker.node(0).start();
            future.join();

            assertThat(log.lines())
                    .satisfiesExactly(
                            line -> assertThat(line)
                                    .contains(
                                            "WARN",
                                            "Cannot connect",
                                            broker.node(0).address()),
                            line -> assertThat(line).contains("INFO", "answers again"));
        }
    }

    @Test
    void aTopicThatIsMissingIsLoggedOnce() {
        try (CapturedLog log = new CapturedLog()) {
            start();
            send("misspelt", 0, "a");
            await("it has asked again and again", () -> broker.requestCount(METADATA) > 10);

            assertThat(log.lines())
                    .singleElement()
                    .asString()
                    .contains("WARN", "misspelt", "UNKNOWN_TOPIC_OR_PARTITION");
        }
    }
}
