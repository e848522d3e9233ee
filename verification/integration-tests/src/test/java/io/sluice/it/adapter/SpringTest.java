package io.sluice.it.adapter;

import static io.sluice.it.adapter.Client.committedValues;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.sluice.kafka.SluiceProducer;
import io.sluice.kafka.SluiceProducerFactory;
import io.sluice.producer.Delivery;
import io.sluice.realkafka.internal.RealKafka;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.core.MicrometerProducerListener;
import org.springframework.kafka.transaction.KafkaTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

class SpringTest {
    private final String topic = RealKafka.shared().topics().fresh("spring", 1);
    private final SluiceProducerFactory<String, String> factory =
            new SluiceProducerFactory<>(Client.settings("client.id", "shop"));
    private final List<Producer<String, String>> created = new ArrayList<>();

    @BeforeEach
    void watchWhatIsCreated() {
        factory.addPostProcessor(producer -> {
            created.add(producer);
            return producer;
        });
    }

    @AfterEach
    void everyProducerWasSluices() {
        factory.destroy();
        assertThat(created).isNotEmpty().hasOnlyElementsOfType(SluiceProducer.class);
    }

    @Test
    void theTemplateSendsAndItsListenerFindsTheMetrics() {
        var meters = new SimpleMeterRegistry();
        factory.addListener(new MicrometerProducerListener<>(meters));

        var result = new KafkaTemplate<>(factory).send(topic, "k", "hello").join();

        assertThat(result.getRecordMetadata().offset()).isZero();
        assertThat(committedValues(topic)).containsExactly("hello");
        var sent = meters.get("kafka.producer.record.send.total").functionCounter();
        assertThat(sent.count()).isEqualTo(1);
        assertThat(sent.getId().getTag("spring.id")).endsWith(".shop-1");
    }

    @Test
    void aThreadThatCannotSeeTheApplicationsClassesMayBeTheFirstToSend() {
        ClassLoader original = Thread.currentThread().getContextClassLoader();
        Thread.currentThread().setContextClassLoader(ClassLoader.getPlatformClassLoader());
        try {
            new KafkaTemplate<>(factory).send(topic, "hello").join();
        } finally {
            Thread.currentThread().setContextClassLoader(original);
        }

        assertThat(committedValues(topic)).containsExactly("hello");
    }

    @Test
    void aRefusedRecordIsThrownAndItsDeliveryCanBeRecovered() {
        Throwable thrown = catchThrowable(() -> new KafkaTemplate<>(factory).send(topic, "x".repeat(2_000_000)));

        assertThat(thrown).hasCauseInstanceOf(RecordTooLargeException.class);
        assertThat(SluiceProducer.deliveryOf(thrown)).contains(Delivery.NOT_WRITTEN);
    }

    @Test
    void springsTransactionsCommitAndRollBack() {
        factory.setTransactionIdPrefix(topic + "-");
        var template = new KafkaTemplate<>(factory);
        var transactions = new TransactionTemplate(new KafkaTransactionManager<>(factory));

        template.executeInTransaction(operations -> operations.send(topic, "first"));
        assertThatThrownBy(() -> transactions.executeWithoutResult(status -> {
                    template.send(topic, "undone").join();
                    throw new IllegalStateException("out of stock");
                }))
                .hasMessage("out of stock");
        transactions.executeWithoutResult(status -> template.send(topic, "second"));

        assertThat(committedValues(topic)).containsExactly("first", "second");
    }

    @Test
    void aTemplateWithOverridesKeepsSluiceAndTheTransactionPrefix() {
        factory.setTransactionIdPrefix(topic + "-");
        var template = new KafkaTemplate<>(factory, Map.of("compression.type", "gzip"));

        template.executeInTransaction(operations -> operations.send(topic, "overridden"));
        template.destroy();

        assertThat(committedValues(topic)).containsExactly("overridden");
    }
}
