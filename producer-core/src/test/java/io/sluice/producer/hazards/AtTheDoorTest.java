package io.sluice.producer.hazards;

import static io.sluice.broker.Api.METADATA;
import static io.sluice.broker.Api.PRODUCE;
import static io.sluice.producer.Delivery.NOT_WRITTEN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.broker.Fault;
import io.sluice.producer.DeliveryException;
import io.sluice.producer.Partitioner;
import io.sluice.producer.ProducerInterceptor;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.Reason;
import io.sluice.producer.RecordMetadata;
import io.sluice.producer.RoundRobinPartitioner;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

/** Promises 4 and 8: what {@code send} waits for, and what interceptors may do to a record. */
class AtTheDoorTest extends Story {
    private static final String PATIENT = "max.block.ms=" + A_DAY.toMillis();

    @Test
    void sendDoesNotWaitForDnsOrMetadata() {
        var dnsAnswers = new CompletableFuture<Void>();
        resolver = host -> {
            dnsAnswers.join();
            return List.of(InetAddress.getByName("127.0.0.1"));
        };
        start(PATIENT);

        var futures = sendAll("a", "b");

        assertThat(futures).noneMatch(CompletableFuture::isDone);
        dnsAnswers.complete(null);
        assertThat(offsets(futures)).containsExactly(0L, 1L);
    }

    @Test
    void trySendFailsOnTheCallersThreadWhereSendWaits() {
        startAndWriteFirst(PATIENT, "buffer.memory=100000");
        Fault held = broker.onEvery(PRODUCE).hold();
        fillBuffer(ORDERS, 1);
        var large = record(ORDERS, 0, "x".repeat(30_000));
        List<Thread> calledBackOn = new ArrayList<>();

        var refused = producer.trySend(large, (metadata, failure) -> calledBackOn.add(Thread.currentThread()));
        var waiter = inBackground(() -> producer.send(large));

        assertThat(refused).isDone();
        assertThat(calledBackOn).containsExactly(Thread.currentThread());
        assertThat(assertFailed(refused, Reason.BUFFER_FULL, NOT_WRITTEN))
                .hasMessageContaining("buffer.memory (100000)");
        await("send waits", () -> metric("waiting-threads") == 1);
        held.clear();
        assertThat(waiter.join().join().offset()).isEqualTo(log().size() - 1);
    }

    @Test
    void aWaitForMemoryEndsTheLingerThatHoldsIt() {
        start(PATIENT, LONG_LINGER, "buffer.memory=50000");

        for (int i = 0; i < 1_000; i++) send("x".repeat(200));

        assertThat(log()).hasSizeGreaterThan(700);
    }

    @Test
    void onlyACustomPartitionerMakesSendWaitForMetadata() {
        Partitioner toTheLast = (topic, key, keyBytes, value, valueBytes, cluster) ->
                cluster.partitionsForTopic(topic).size() - 1;
        extraSettings.put("partitioner.class", toTheLast);
        start(PATIENT);
        ProducerRecord<String, String> record = new ProducerRecord<>("late", "a");

        assertThat(assertFailed(producer.trySend(record), Reason.UNKNOWN_PARTITION, NOT_WRITTEN))
                .hasMessageContaining("partitionsFor");
        var waiter = inBackground(() -> producer.send(record));
        await("the topic is missed", () -> broker.requestCount(METADATA) > 3);
        assertThat(waiter).isNotDone();
        broker.createTopic("late", 3);

        assertThat(waiter.join().join().partition()).isEqualTo(2);
    }

    @Test
    void thatWaitEndsAtMaxBlock() {
        extraSettings.put("partitioner.class", RoundRobinPartitioner.class);
        start("max.block.ms=50");

        var future = producer.send(new ProducerRecord<>("misspelt", "a"));

        assertThat(future).isDone();
        assertThat(assertFailed(future, Reason.TIMED_OUT, NOT_WRITTEN)).hasMessageContaining("max.block.ms");
    }

    @Test
    void anInterceptorThatRefusesOrThrowsKeepsTheRecordOutOfTheLog() {
        RuntimeException thrown = new IllegalArgumentException("cannot mask card 4111");
        ProducerInterceptor<String, String> mask = record -> switch (record.value()) {
            case "card 4111" -> throw thrown;
            case "noise" -> null;
            default -> record(ORDERS, 0, "masked");
        };
        Listener listener = new Listener();
        extraSettings.put("interceptor.classes", List.of(mask, listener));
        start();

        var futures = sendAll("card 4111", "noise", "secret");
        producer.flush();

        DeliveryException failure = assertFailed(futures.get(0), Reason.INTERCEPTOR_FAILED, NOT_WRITTEN);
        assertThat(failure).hasCauseReference(thrown).hasMessageNotContaining("4111");
        assertFailed(futures.get(1), Reason.FILTERED, NOT_WRITTEN);
        assertThat(futures.get(2).join().offset()).isZero();
        assertThat(log()).containsExactly("masked");
        assertThat(listener.heard).containsExactly("offset -1", "offset -1", "masked", "offset 0");
    }

    @Test
    void interceptorsHearOfAPartitionerThatThrows() {
        Partitioner broken = (topic, key, keyBytes, value, valueBytes, cluster) -> {
            throw new ArithmeticException("planted");
        };
        Listener listener = new Listener();
        extraSettings.putAll(Map.of("partitioner.class", broken, "interceptor.classes", List.of(listener)));
        start();

        assertThatThrownBy(() -> producer.send(new ProducerRecord<>(ORDERS, "a")))
                .isInstanceOf(ArithmeticException.class);

        assertThat(listener.heard).containsExactly("a", "offset -1");
    }

    /** Notes what it sees, and throws after every outcome, which must change none. */
    private static final class Listener implements ProducerInterceptor<String, String> {
        final List<String> heard = new CopyOnWriteArrayList<>();

        @Override
        public ProducerRecord<String, String> onSend(ProducerRecord<String, String> record) {
            heard.add(record.value());
            return record;
        }

        @Override
        public void onAcknowledgement(RecordMetadata metadata, Exception exception) {
            heard.add("offset " + metadata.offset());
            throw new IllegalStateException("planted");
        }
    }
}
