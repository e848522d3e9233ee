package io.sluice.boot.internal;

import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.context.annotation.Import;

/** Runs after Boot has decided whether to declare a producer factory. */
@AutoConfiguration(afterName = {ProducerFactoryReplacer.BOOT_3, ProducerFactoryReplacer.BOOT_4})
@ConditionalOnBooleanProperty(name = "sluice.enabled", matchIfMissing = true)
@Import({ProducerFactoryReplacer.class, StreamsSupplierReplacer.class})
public final class SluiceAutoConfiguration {}
