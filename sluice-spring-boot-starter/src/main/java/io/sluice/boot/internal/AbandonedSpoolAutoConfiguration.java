package io.sluice.boot.internal;

import io.sluice.kafka.SluiceProducerFactory;
import io.sluice.producer.internal.config.SpoolSettings;
import io.sluice.producer.internal.spooldir.SpoolDirectory;
import java.io.IOException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;

/** Tells of records that wait in a spool which nobody will drain, because the starter has been turned off. */
@AutoConfiguration
@ConditionalOnClass(DefaultKafkaProducerFactory.class)
@ConditionalOnBooleanProperty(name = "sluice.enabled", havingValue = false)
public final class AbandonedSpoolAutoConfiguration {
    private static final Logger LOG = LoggerFactory.getLogger(AbandonedSpoolAutoConfiguration.class);

    @Bean
    SmartInitializingSingleton sluiceAbandonedSpoolCheck(ObjectProvider<DefaultKafkaProducerFactory<?, ?>> factories) {
        return () -> factories.stream()
                .filter(factory -> !(factory instanceof SluiceProducerFactory))
                .flatMap(factory -> SpoolSettings.directoryIn(factory.getConfigurationProperties()).stream())
                .distinct()
                .forEach(AbandonedSpoolAutoConfiguration::check);
    }

    private static void check(String directory) {
        try {
            long records = SpoolDirectory.waitingRecords(Path.of(directory));
            if (records == 0) return;
            LOG.error(
                    "sluice.enabled is false, but {} records in {} have not reached Kafka, and Apache's producer will not"
                            + " send them. Start once more with sluice.enabled=true, or run:"
                            + " sluice spool drain --bootstrap-server HOST:PORT {}",
                    records,
                    directory,
                    directory);
        } catch (IOException | InvalidPathException e) {
            LOG.error(
                    "sluice.enabled is false, and whether records wait in {} cannot be told: {}",
                    directory,
                    e.toString());
        }
    }
}
