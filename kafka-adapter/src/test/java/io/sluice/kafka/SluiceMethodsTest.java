package io.sluice.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.sluice.broker.Api;
import io.sluice.broker.KafkaError;
import io.sluice.producer.Delivery;
import io.sluice.producer.PartitionStatus;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.LongStream;
import org.apache.kafka.clients.producer.BufferExhaustedException;
import org.apache.kafka.clients.producer.Partitioner;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.Cluster;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.NetworkException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What {@link SluiceProducer} has beside Apache's interface. */
class SluiceMethodsTest extends BrokerFixture {
    @Test
    void stagesAreToldOfApachesMetadataAndExceptions() {
        var producer = producer("value.serializer", EarlyFailuresTest.Flaky.class);

        assertThat(producer.sendAsync(order("v"))
                        .thenApply(RecordMetadata::toString)
                        .join())
                .isEqualTo("orders-0@0");
        assertThat(told(producer.sendAsync(order("lost")))).isInstanceOf(NetworkException.class);
        broker.onNext(Api.PRODUCE).failWith(KafkaError.TOPIC_AUTHORIZATION_FAILED);
        assertThat(told(producer.sendAsync(order("v")))).isInstanceOf(TopicAuthorizationException.class);
    }

    @Test
    void waitingForTheFutureInsideACallbackThrows() {
        var producer = producer();
        var thrown = new AtomicReference<Throwable>();

        producer.send(
                order("a"), (metadata, failure) -> thrown.set(catchThrowable(producer.sendAsync(order("b"))::join)));
        producer.flush();

        assertThat(thrown.get()).isInstanceOf(IllegalStateException.class);
    }

    @Test
    void trySendFailsAtOnceWhenTheBufferIsFull() {
        var producer = producer("buffer.memory", 100_000, "max.block.ms", 600_000);
        broker.onEvery(Api.PRODUCE).hold();
        var calledBack = new AtomicReference<Exception>();

        CompletableFuture<RecordMetadata> last;
        do {
            last = producer.trySend(order("x".repeat(10_000)), (metadata, failure) -> calledBack.set(failure));
        } while (!last.isDone());

        assertThat(told(last)).isInstanceOf(BufferExhaustedException.class);
        assertThat(calledBack.get()).isInstanceOf(BufferExhaustedException.class);
        assertThat(SluiceProducer.deliveryOf(told(last))).contains(Delivery.NOT_WRITTEN);
    }

    @Test
    void sendPacedTakesWhatDoesNotFitAndSaysWhenThereIsRoom() {
        var producer = producer("buffer.memory", 100_000, "max.block.ms", 0, "partitioner.class", StringsOnly.class);
        var held = broker.onEvery(Api.PRODUCE).hold();
        List<Object> outcomes = new CopyOnWriteArrayList<>();

        int sent = 0;
        CompletableFuture<Void> room;
        do {
            sent++;
            room = producer.sendPaced(
                    order("x".repeat(10_000)),
                    (metadata, failure) -> outcomes.add(failure != null ? failure : metadata.offset()));
        } while (room.isDone() && outcomes.isEmpty());
        held.clear();
        room.join();
        producer.flush();

        assertThat(outcomes).isEqualTo(LongStream.range(0, sent).boxed().toList());
    }

    /** Fails unless it is shown the application's own value. */
    public static final class StringsOnly implements Partitioner {
        @Override
        public int partition(String topic, Object key, byte[] keyBytes, Object value, byte[] bytes, Cluster cluster) {
            return ((String) value).length() - bytes.length;
        }

        @Override
        public void configure(Map<String, ?> settings) {}

        @Override
        public void close() {}
    }

    @Test
    void aFlushThatTimesOutCanBeFollowedByDiscardingTheUnsent() {
        var producer = producer("max.in.flight.requests.per.connection", 1);
        var held = broker.onNext(Api.PRODUCE).hold();
        producer.send(order("in flight"));
        held.awaitHit();
        var unsent = producer.sendAsync(order("unsent"));

        assertThat(producer.flush(Duration.ofMillis(20))).isFalse();
        assertThat(producer.discardUnsent()).isEqualTo(1);
        held.clear();

        assertThat(producer.flush(Duration.ofMinutes(1))).isTrue();
        assertThat(SluiceProducer.deliveryOf(told(unsent))).contains(Delivery.NOT_WRITTEN);
        assertThat(broker.values("orders")).containsExactly("in flight");
    }

    @Test
    void healthIsTheBrokersOrApachesTimeout() {
        assertThat(producer().checkHealth().join())
                .extracting(Node::port)
                .containsExactly(broker.nodes().get(0).port());

        broker.onEvery(Api.METADATA).goSilent();
        assertThat(told(producer("max.block.ms", 50).checkHealth())).isInstanceOf(TimeoutException.class);
    }

    @Test
    void aRecordThatTheBrokerRefusesHaltsItsPartitionUntilItIsResumed() {
        var producer = producer("enable.gapless.guarantee", " TRUE ");
        broker.onNext(Api.PRODUCE).failWith(KafkaError.TOPIC_AUTHORIZATION_FAILED);
        assertThat(told(producer.sendAsync(order("insert")))).isNotNull();

        assertThat(told(producer.sendAsync(order("update")))).hasMessageContaining("PARTITION_HALTED");
        producer.resume(new TopicPartition("orders", 0));
        producer.sendAsync(order("insert")).join();

        assertThat(broker.values("orders")).containsExactly("insert");
    }

    @ParameterizedTest
    @ValueSource(strings = {"lost", "throw"}) // fails in the serializer; in an interceptor
    void soDoesOneThatFailsInAPlugin(String value) {
        broker.createTopic("wide", 2);
        var producer = gaplessWithPlugins();
        producer.partitionsFor("wide");

        producer.send(new ProducerRecord<>("wide", 1, "k", value));
        assertThat(producer.partitionStatus())
                .filteredOn(PartitionStatus::halted)
                .extracting(status -> status.partition().partition())
                .containsExactly(1);
        producer.sendAsync(new ProducerRecord<>("wide", 0, "k", "other")).join();
        assertThat(told(producer.sendAsync(new ProducerRecord<>("wide", 1, "k", "update"))))
                .hasMessageContaining("PARTITION_HALTED");

        producer.send(order(value)); // with no partition yet
        assertThat(told(producer.sendAsync(order("update")))).hasMessageContaining("PARTITION_HALTED");
        producer.resume("orders");
        producer.sendAsync(order("again")).join();
        assertThat(broker.values("orders")).containsExactly("again");
    }

    @Test
    void aFilteredRecordLeavesNoGap() {
        var producer = gaplessWithPlugins();

        producer.send(order("refuse"));

        assertThat(producer.sendAsync(order("next")).join().offset()).isZero();
    }

    private SluiceProducer<String, String> gaplessWithPlugins() {
        return producer(
                "enable.gapless.guarantee",
                true,
                "value.serializer",
                EarlyFailuresTest.Flaky.class,
                "interceptor.classes",
                PluginTest.Picky.class.getName());
    }

    /** What a stage chained to the future is handed. */
    private static Throwable told(CompletableFuture<?> future) {
        return future.handle((value, failure) -> failure).join();
    }
}
