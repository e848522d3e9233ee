package io.sluice.boot.internal;

import io.sluice.kafka.SluiceClientSupplier;
import java.util.Properties;
import org.apache.kafka.streams.KafkaClientSupplier;
import org.apache.kafka.streams.processor.internals.DefaultKafkaClientSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.BeanUtils;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.kafka.config.StreamsBuilderFactoryBean;
import org.springframework.util.ClassUtils;

/**
 * Makes Spring's Streams support produce with Sluice. Spring always hands Streams a client supplier, so Streams never
 * reads {@code default.client.supplier}. A supplier that the application has chosen, in that setting or in code, is kept.
 */
@ConditionalOnClass({KafkaClientSupplier.class, StreamsBuilderFactoryBean.class})
final class StreamsSupplierReplacer implements BeanPostProcessor {
    private static final Logger LOG = LoggerFactory.getLogger(StreamsSupplierReplacer.class);

    @Override
    public Object postProcessBeforeInitialization(Object bean, String name) {
        if (bean instanceof StreamsBuilderFactoryBean streams && hasSpringsDefault(streams)) {
            KafkaClientSupplier supplier = supplierFor(streams.getStreamsConfiguration());
            streams.setClientSupplier(supplier);
            if (supplier instanceof SluiceClientSupplier) LOG.info("Switched {} to Sluice", name);
        }
        return bean;
    }

    private static boolean hasSpringsDefault(StreamsBuilderFactoryBean streams) {
        // The property has a setter and no getter.
        Object supplier = new DirectFieldAccessor(streams).getPropertyValue("clientSupplier");
        return supplier == null || supplier.getClass() == DefaultKafkaClientSupplier.class;
    }

    private static KafkaClientSupplier supplierFor(@Nullable Properties settings) {
        Object named = settings == null ? null : settings.get("default.client.supplier");
        if (named == null) return new SluiceClientSupplier();
        Class<?> type = named instanceof Class<?> given
                ? given
                : ClassUtils.resolveClassName(named.toString().strip(), null);
        return BeanUtils.instantiateClass(type, KafkaClientSupplier.class);
    }
}
