package io.sluice.kafka.internal;

import io.sluice.producer.internal.preflight.AdapterShare;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.types.Password;

/** Tells what {@code SluiceProducer} would refuse, without making one. */
public final class SettingsVerdict {
    private SettingsVerdict() {}

    /**
     * One message for each setting that Sluice refuses. What Apache's own parser refuses, such as a missing serializer,
     * is left for it to report. Of the application's classes, only config providers are run.
     */
    public static List<String> refusals(Map<String, Object> settings) {
        Map<String, Object> resolved = plain(new AbstractConfig(new ConfigDef(), settings, false).originals());
        return Stream.concat(
                        SpoolRefusals.ofCallers(settings).stream(), AdapterShare.refusals(resolved, settings).stream())
                .toList();
    }

    /** A copy with each of Apache's {@code Password} objects as the string that it hides. */
    public static Map<String, Object> plain(Map<String, Object> settings) {
        Map<String, Object> plain = new HashMap<>(settings);
        plain.replaceAll((key, value) -> value instanceof Password secret ? secret.value() : value);
        return plain;
    }
}
