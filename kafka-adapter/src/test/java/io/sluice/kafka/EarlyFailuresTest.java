package io.sluice.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.broker.Api;
import io.sluice.broker.KafkaError;
import io.sluice.producer.Delivery;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.NetworkException;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.apache.kafka.common.serialization.Serializer;
import org.junit.jupiter.api.Test;

/** Records that fail in the adapter, before the core has them. */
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
                .isEqualTo(2);
        assertThatThrownBy(producer::commitTransaction).hasMessageContaining("set transactional.id");
    }

    @Test
    void aCallbackThatKeepsResendingIsStopped() {
        var producer = producer("interceptor.classes", PICKY);
        AtomicInteger calls = new AtomicInteger();
        Callback stubborn = new Callback() {
            @Override
            public void onCompletion(RecordMetadata metadata, Exception failure) {
                calls.incrementAndGet();
                producer.send(order("refuse"), this);
            }
        };

        assertThatThrownBy(() -> producer.send(order("refuse"), stubborn))
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining("resend later");
        assertThat(calls).hasValue(8);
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

    public static final class Flaky implements Serializer<String> {
        @Override
        public byte[] serialize(String topic, String text) {
            if (text.equals("lost")) throw new NetworkException("The schema registry is down");
            return text.getBytes(UTF_8);
        }
    }
}
