package io.sluice.boot.internal;

import io.sluice.broker.MiniBroker;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.kafka.core.KafkaTemplate;

/** A Boot application with the starter on its class path, and its mini-broker. */
abstract class BootApplication {
    MiniBroker broker = MiniBroker.start();
    ConfigurableApplicationContext context;

    @EnableAutoConfiguration
    static class Application {}

    @AfterEach
    void stop() {
        if (context != null) context.close();
        broker.close();
    }

    void start(Map<String, Object> beans, String... properties) {
        start(Application.class, beans, properties);
    }

    void start(Class<?> configuration, Map<String, Object> beans, String... properties) {
        SpringApplication application = new SpringApplication(configuration);
        application.addInitializers(starting -> beans.forEach(starting.getBeanFactory()::registerSingleton));
        List<String> arguments = new ArrayList<>(List.of(
                "--spring.main.banner-mode=off", "--spring.kafka.bootstrap-servers=" + broker.bootstrapServers()));
        for (String property : properties) arguments.add("--" + property);
        context = application.run(arguments.toArray(String[]::new));
    }

    @SuppressWarnings("unchecked") // Boot's default serializers take strings
    KafkaTemplate<String, String> template() {
        return context.getBean(KafkaTemplate.class);
    }

    /** The test's own timeout ends a wait that never would. */
    static void await(BooleanSupplier condition) throws InterruptedException {
        while (!condition.getAsBoolean()) Thread.sleep(10);
    }
}
