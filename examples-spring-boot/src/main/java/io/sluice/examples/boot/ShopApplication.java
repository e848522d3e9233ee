package io.sluice.examples.boot;

import io.sluice.kafka.SluiceProducerFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.ApplicationRunner;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.kafka.autoconfigure.DefaultKafkaProducerFactoryCustomizer;
import org.springframework.boot.kafka.autoconfigure.KafkaConfigBuilder;
import org.springframework.boot.kafka.autoconfigure.KafkaConnectionDetails;
import org.springframework.boot.kafka.autoconfigure.KafkaProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.core.KafkaTemplate;

/** Sends one order through Spring Boot's usual {@link KafkaTemplate}. Only the first bean knows of Sluice. */
@SpringBootApplication(proxyBeanMethods = false)
public class ShopApplication {
    public static void main(String[] args) {
        SpringApplication.run(ShopApplication.class, args).close();
    }

    /** Takes the place of Boot's factory. It reads {@code spring.kafka.*}, and customizers add Micrometer's listener. */
    @Bean
    SluiceProducerFactory<?, ?> kafkaProducerFactory(
            KafkaProperties properties,
            KafkaConnectionDetails connection,
            ObjectProvider<DefaultKafkaProducerFactoryCustomizer> customizers) {
        var factory = new SluiceProducerFactory<>(KafkaConfigBuilder.of(properties)
                .producer()
                .withConnectionDetails(connection)
                .build());
        String prefix = properties.getProducer().getTransactionIdPrefix();
        if (prefix != null) factory.setTransactionIdPrefix(prefix);
        customizers.orderedStream().forEach(customizer -> customizer.customize(factory));
        return factory;
    }

    @Bean
    ApplicationRunner placeAnOrder(KafkaTemplate<String, String> kafka) {
        return args -> {
            var result = kafka.send("orders", "order-17", "2 espressos").get();
            System.out.println("Written to " + result.getRecordMetadata());
        };
    }
}
