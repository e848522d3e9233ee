package io.sluice.examples.boot;

import org.springframework.boot.ApplicationRunner;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.core.KafkaTemplate;

/** Sends one order through Spring Boot's usual {@link KafkaTemplate}. The starter in the pom is the whole switch. */
@SpringBootApplication(proxyBeanMethods = false)
public class ShopApplication {
    public static void main(String[] args) {
        SpringApplication.run(ShopApplication.class, args).close();
    }

    @Bean
    ApplicationRunner placeAnOrder(KafkaTemplate<String, String> kafka) {
        return args -> {
            var result = kafka.send("orders", "order-17", "2 espressos").get();
            System.out.println("Written to " + result.getRecordMetadata());
        };
    }
}
