package io.sluice.boot.internal;

import io.sluice.kafka.SluiceProducerFactory;
import java.util.Map;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.kafka.autoconfigure.DefaultKafkaProducerFactoryCustomizer;
import org.springframework.boot.kafka.autoconfigure.KafkaConfigBuilder;
import org.springframework.boot.kafka.autoconfigure.KafkaConnectionDetails;
import org.springframework.boot.kafka.autoconfigure.KafkaProperties;
import org.springframework.boot.kafka.autoconfigure.SslBundleSslEngineFactory;
import org.springframework.util.ClassUtils;

/** The factory, made from the same beans as Boot 4's own. */
public final class Boot4Factory {
    private Boot4Factory() {}

    public static SluiceProducerFactory<?, ?> kafkaProducerFactory(
            KafkaProperties properties,
            KafkaConnectionDetails connection,
            ObjectProvider<DefaultKafkaProducerFactoryCustomizer> customizers) {
        var factory = new SluiceProducerFactory<>(settings(properties, connection));
        String prefix = properties.getProducer().getTransactionIdPrefix();
        if (prefix != null) factory.setTransactionIdPrefix(prefix);
        customizers.orderedStream().forEach(customizer -> customizer.customize(factory));
        return factory;
    }

    @SuppressWarnings("removal") // used only where its successor, which came in 4.2, is missing
    private static Map<String, Object> settings(KafkaProperties properties, KafkaConnectionDetails connection) {
        String builder = KafkaProperties.class.getPackageName() + ".KafkaConfigBuilder";
        if (ClassUtils.isPresent(builder, KafkaProperties.class.getClassLoader())) {
            return KafkaConfigBuilder.of(properties)
                    .producer()
                    .withConnectionDetails(connection)
                    .build();
        }
        Map<String, Object> settings = properties.buildProducerProperties();
        KafkaConnectionDetails.Configuration producer = connection.getProducer();
        ProducerSettings.connect(
                settings,
                producer.getBootstrapServers(),
                producer.getSecurityProtocol(),
                producer.getSslBundle(),
                SslBundleSslEngineFactory.class);
        return settings;
    }
}
