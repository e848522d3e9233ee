package io.sluice.apps.boot;

import java.util.List;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.kafka.core.KafkaTemplate;

/** Sends three values to the template's default topic, in one transaction. */
@SpringBootApplication(proxyBeanMethods = false)
public class BootApp {
    public static void main(String[] args) {
        try (var context = SpringApplication.run(BootApp.class, args)) {
            @SuppressWarnings("unchecked") // Boot's default serializers take strings
            KafkaTemplate<String, String> kafka = context.getBean(KafkaTemplate.class);
            kafka.executeInTransaction(transaction -> List.of("one", "two", "three").stream()
                    .map(transaction::sendDefault)
                    .toList());
        }
    }
}
