package io.sluice.boot.internal;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.ssl.SslBundle;

/** Lays Boot's connection details over its {@code spring.kafka.*} settings, as Boot did privately up to 4.1. */
final class ProducerSettings {
    private ProducerSettings() {}

    /** The engine factory is Boot's, and finds the bundle among the settings. */
    static void connect(
            Map<String, Object> settings,
            List<String> bootstrapServers,
            @Nullable String securityProtocol,
            @Nullable SslBundle bundle,
            Class<?> engineFactory) {
        settings.put("bootstrap.servers", bootstrapServers);
        if (securityProtocol != null && !securityProtocol.isEmpty()) {
            settings.put("security.protocol", securityProtocol);
        }
        if (bundle != null) {
            settings.put("ssl.engine.factory.class", engineFactory);
            settings.put(SslBundle.class.getName(), bundle);
        }
    }
}
