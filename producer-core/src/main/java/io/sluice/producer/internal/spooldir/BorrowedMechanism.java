package io.sluice.producer.internal.spooldir;

import io.sluice.producer.SaslMechanism;
import io.sluice.producer.internal.config.SecuritySettings;
import io.sluice.producer.internal.config.Settings;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import javax.security.sasl.SaslClient;

/** A producer's SASL mechanism, as a drainer uses it. A drainer that ends must not close it, since the producer goes on. */
record BorrowedMechanism(SaslMechanism producers) implements SaslMechanism {
    /** A producer's settings, for its drainers. A mechanism that is named by its class is made anew for each. */
    static Settings lentBy(Settings settings) {
        if (!(settings.orNull(SecuritySettings.SASL_MECHANISM_CLASS) instanceof SaslMechanism given)) return settings;
        Map<String, Object> changed = new HashMap<>(settings.originals());
        changed.replaceAll((key, value) -> given.equals(value) ? new BorrowedMechanism(given) : value);
        return Settings.parse(changed);
    }

    @Override
    public String name() {
        return producers.name();
    }

    @Override
    public SaslClient newClient(String host) throws IOException {
        return producers.newClient(host);
    }
}
