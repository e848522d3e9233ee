package io.sluice.boot.internal;

import io.sluice.kafka.SluiceProducerFactory;
import java.util.Map;
import org.springframework.boot.actuate.autoconfigure.health.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.actuate.health.Health;
import org.springframework.boot.actuate.health.HealthIndicator;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;

/** {@link SluiceHealth} as one of Boot 3's indicators. */
@ConditionalOnClass({HealthIndicator.class, ConditionalOnEnabledHealthIndicator.class})
final class Boot3Health {
    @Bean
    @ConditionalOnEnabledHealthIndicator("sluice")
    HealthIndicator sluiceHealthIndicator(Map<String, SluiceProducerFactory<?, ?>> factories, Environment environment) {
        SluiceHealth sluice = new SluiceHealth(factories, environment);
        return () -> {
            SluiceHealth.Report report = sluice.check();
            return (report.isUp() ? Health.up() : Health.down())
                    .withDetails(report.details())
                    .build();
        };
    }
}
