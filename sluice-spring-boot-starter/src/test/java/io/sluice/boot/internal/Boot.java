package io.sluice.boot.internal;

import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.springframework.boot.SpringBootVersion;
import org.springframework.context.ApplicationContext;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;

/** What an application writes differently on Boot 3 and Boot 4. The same tests run on both. */
interface Boot {
    Boot CURRENT = SpringBootVersion.getVersion().startsWith("3.") ? new Three() : new Four();

    Object customizer(Consumer<DefaultKafkaProducerFactory<?, ?>> change);

    Object connectionDetails(String bootstrapServers);

    String kafkaAutoConfiguration();

    /** The status and the details of the indicator {@code sluice}. */
    Map.Entry<String, Map<String, Object>> health(ApplicationContext context);

    final class Three implements Boot {
        @Override
        public Object customizer(Consumer<DefaultKafkaProducerFactory<?, ?>> change) {
            return (org.springframework.boot.autoconfigure.kafka.DefaultKafkaProducerFactoryCustomizer) change::accept;
        }

        @Override
        public Object connectionDetails(String bootstrapServers) {
            return (org.springframework.boot.autoconfigure.kafka.KafkaConnectionDetails)
                    () -> List.of(bootstrapServers);
        }

        @Override
        public String kafkaAutoConfiguration() {
            return ProducerFactoryReplacer.BOOT_3;
        }

        @Override
        public Map.Entry<String, Map<String, Object>> health(ApplicationContext context) {
            var registry = context.getBean(org.springframework.boot.actuate.health.HealthContributorRegistry.class);
            var health = ((org.springframework.boot.actuate.health.HealthIndicator) registry.getContributor("sluice"))
                    .health();
            return Map.entry(health.getStatus().getCode(), health.getDetails());
        }
    }

    final class Four implements Boot {
        @Override
        public Object customizer(Consumer<DefaultKafkaProducerFactory<?, ?>> change) {
            return (org.springframework.boot.kafka.autoconfigure.DefaultKafkaProducerFactoryCustomizer) change::accept;
        }

        @Override
        public Object connectionDetails(String bootstrapServers) {
            return (org.springframework.boot.kafka.autoconfigure.KafkaConnectionDetails)
                    () -> List.of(bootstrapServers);
        }

        @Override
        public String kafkaAutoConfiguration() {
            return ProducerFactoryReplacer.BOOT_4;
        }

        @Override
        public Map.Entry<String, Map<String, Object>> health(ApplicationContext context) {
            var registry = context.getBean(org.springframework.boot.health.registry.HealthContributorRegistry.class);
            var health = ((org.springframework.boot.health.contributor.HealthIndicator)
                            registry.getContributor("sluice"))
                    .health();
            return Map.entry(health.getStatus().getCode(), health.getDetails());
        }
    }
}
