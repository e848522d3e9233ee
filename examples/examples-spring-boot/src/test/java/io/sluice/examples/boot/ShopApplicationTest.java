package io.sluice.examples.boot;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.MiniBroker;
import io.sluice.kafka.SluiceProducerFactory;
import org.junit.jupiter.api.Test;
import org.springframework.boot.SpringApplication;
import org.springframework.kafka.core.KafkaTemplate;

class ShopApplicationTest {
    @Test
    void bootsTemplateSendsThroughSluice() {
        try (MiniBroker broker = MiniBroker.start()) {
            broker.createTopic("orders", 1);
            try (var context = SpringApplication.run(
                    ShopApplication.class, "--spring.kafka.bootstrap-servers=" + broker.bootstrapServers())) {
                KafkaTemplate<?, ?> template = context.getBean(KafkaTemplate.class);

                assertThat(template.getProducerFactory()).isInstanceOf(SluiceProducerFactory.class);
                assertThat(broker.values("orders", 0)).containsExactly("2 espressos");
            }
        }
    }
}
