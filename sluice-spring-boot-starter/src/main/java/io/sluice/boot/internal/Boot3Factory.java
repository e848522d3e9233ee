package io.sluice.boot.internal;

import io.sluice.kafka.SluiceProducerFactory;
import java.util.Map;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.kafka.DefaultKafkaProducerFactoryCustomizer;
import org.springframework.boot.autoconfigure.kafka.KafkaConnectionDetails;
import org.springframework.boot.autoconfigure.kafka.KafkaProperties;
import org.springframework.boot.autoconfigure.kafka.SslBundleSslEngineFactory;

/** The factory, made from the same beans as Boot 3's own. */
public final class Boot3Factory {
    private Boot3Factory() {}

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

    private static Map<String, Object> settings(KafkaProperties properties, KafkaConnectionDetails connection) {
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
