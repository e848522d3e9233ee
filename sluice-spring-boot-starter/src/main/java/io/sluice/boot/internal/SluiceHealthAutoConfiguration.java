package io.sluice.boot.internal;

import io.sluice.kafka.SluiceProducerFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Import;

/** Adds the health indicator {@code sluice} wherever there is a Sluice factory: the starter's, or the application's. */
@AutoConfiguration(after = SluiceAutoConfiguration.class)
@ConditionalOnClass(name = "org.springframework.kafka.core.DefaultKafkaProducerFactory")
@ConditionalOnBooleanProperty(name = "sluice.enabled", matchIfMissing = true)
@ConditionalOnBean(SluiceProducerFactory.class)
@ConditionalOnMissingBean(name = "sluiceHealthIndicator")
@Import({Boot3Health.class, Boot4Health.class})
public final class SluiceHealthAutoConfiguration {}
