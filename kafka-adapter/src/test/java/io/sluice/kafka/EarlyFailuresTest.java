package io.sluice.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.broker.Api;
import io.sluice.broker.KafkaError;
import io.sluice.producer.Delivery;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.Partitioner;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.Cluster;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.NetworkException;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.apache.kafka.common.serialization.Serializer;
import org.junit.jupiter.api.Test;

/** Records that fail on the sending thread, before they are accepted. */
class EarlyFailuresTest extends BrokerFixture {
    private static final String PICKY = PluginTest.Picky.class.getName();

    @Test
    void anInterceptorThatThrowsForbidsTheCommitButAFilterDoesNot() {
        var producer = producer("transactional.id", "till", "interceptor.classes", PICKY);
        producer.initTransactions();
        producer.beginTransaction();
        producer.send(order("half"));
        producer.send(order("throw"));

        assertThatThrownBy(() -> producer.send(order("more"))).isExactlyInstanceOf(KafkaException.class);
        assertThatThrownBy(producer::commitTransaction).hasRootCauseMessage("cannot mask this");

        producer.abortTransaction();
        assertThatThrownBy(producer::commitTransaction).isInstanceOf(IllegalStateException.class);
        producer.beginTransaction();
        producer.send(order("refuse"));
        producer.send(order("whole"));
        producer.commitTransaction();
        assertThat(broker.committedValues("orders")).containsExactly("whole");
    }

    @Test
    void theyAreCountedAndDoNotStopAProducerWithoutTransactions() throws Exception {
        var producer = producer("interceptor.classes", PICKY, "value.serializer", Flaky.class);

        producer.send(order("refuse"));
        producer.send(order("throw"));
        producer.send(order("lost"));
        producer.send(order("fine")).get();

        assertThat(metric(producer, "producer-metrics", "record-error-total")).isEqualTo(3);
        assertThat(metric(producer, "producer-failure-metrics", "record-failure-total"))
                .isEqualTo(3);
        assertThatThrownBy(producer::commitTransaction).hasMessageContaining("set transactional.id");
    }

    @Test
    void aCallbackThatKeepsResendingDoesNotOverflowTheStack() {
        var producer = producer("interceptor.classes", PICKY);
        AtomicInteger calls = new AtomicInteger();
        var gaveUp = new CompletableFuture<Boolean>();
        Callback stubborn = new Callback() {
            @Override
            public void onCompletion(RecordMetadata metadata, Exception failure) {
                if (calls.incrementAndGet() < 20_000) producer.send(order("refuse"), this);
                else gaveUp.complete(true);
            }
        };

        producer.send(order("refuse"), stubborn);

        assertThat(gaveUp.join()).isTrue();
    }

    @Test
    void aPartitionerIsShownTheRecordThatARefusalsCallbackSends() {
        broker.createTopic("keyed", 2);
        var producer = producer("partitioner.class", ByKeyObject.class, "max.request.size", 1000);

        producer.send(
                new ProducerRecord<>("keyed", "0", "x".repeat(2000)),
                (metadata, failure) -> producer.sendPaced(new ProducerRecord<>("keyed", "1", "resent"), (m, e) -> {}));
        producer.flush();

        assertThat(broker.values("keyed", 1)).containsExactly("resent");
    }

    @Test
    void aFencedProducersRecordIsKnownNotToBeWritten() {
        var producer = producer("transactional.id", "till");
        producer.initTransactions();
        producer.beginTransaction();
        producer.send(order("paid"));
        broker.onNext(Api.END_TXN).failWith(KafkaError.PRODUCER_FENCED);
        assertThatThrownBy(producer::commitTransaction).isInstanceOf(ProducerFencedException.class);

        Throwable failure = failureOf(producer.send(order("late")));

        assertThat(failure).isInstanceOf(ProducerFencedException.class);
        assertThat(SluiceProducer.deliveryOf(failure)).contains(Delivery.NOT_WRITTEN);
    }

    public static final class ByKeyObject implements Partitioner {
        @Override
        public int partition(
                String topic, Object key, byte[] keyBytes, Object value, byte[] valueBytes, Cluster cluster) {
            return Integer.parseInt((String) key);
        }

        @Override
        public void configure(Map<String, ?> configs) {}

        @Override
        public void close() {}
    }

    public static final class Flaky implements Serializer<String> {
        @Override
        public byte[] serialize(String topic, String text) {
            if (text.equals("lost")) throw new NetworkException("The schema registry is down");
            return text.getBytes(UTF_8);
        }
    }
}
