package io.sluice.agent.internal.isolated;

import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;

/** Decides for one producer, and logs the one line that says how. It links with any kafka-clients, however old. */
public final class ProducerSwitch {
    static final String ENABLED = "sluice.enabled";

    private static final Logger LOG = Loggers.getLogger("Agent");
    private static final String KEEPING = "Keeping Apache's producer{}: {}";
    private static final int MAX_LOGGED_CHARS = 1000;

    private ProducerSwitch() {}

    /**
     * Returns the fields of the switched producer by name, or null to keep Apache's.
     *
     * @param obstacle why the producer cannot be switched whatever its settings are, or null
     */
    public static @Nullable Map<String, @Nullable Object> switchProducer(
            @Nullable Map<String, Object> settings,
            @Nullable Object keySerializer,
            @Nullable Object valueSerializer,
            @Nullable String obstacle) {
        if (settings == null) return null; // Apache's constructor is about to throw
        Object clientId = settings.get("client.id");
        String which = clientId == null ? "" : " for " + oneLine(clientId);
        Object given = settings.get(ENABLED);
        String enabled = given == null ? "true" : given.toString().strip();
        if (enabled.equalsIgnoreCase("false")) {
            LOG.info(KEEPING, which, ENABLED + " is false");
        } else if (!enabled.equalsIgnoreCase("true")) {
            warn(settings, which, ENABLED + " is " + oneLine(enabled) + "; give true or false");
        } else if (obstacle != null) {
            warn(settings, which, oneLine(obstacle));
        } else {
            try {
                Map<String, @Nullable Object> fields = SwitchedFields.create(settings, keySerializer, valueSerializer);
                LOG.info("Switched {} to Sluice", oneLine(fields.get("clientId")));
                return fields;
            } catch (LinkageError mismatch) {
                warn(settings, which, oneLine(mismatch));
            } catch (RuntimeException refused) {
                // If the settings are wrong for Apache's producer too, it throws what the application expects.
                warn(settings, which, oneLine(refused.getMessage() == null ? refused : refused.getMessage()));
            }
        }
        return null;
    }

    /** An application that asked for a spool counts on it to outlast an outage, so losing it is an error. */
    private static void warn(Map<String, Object> settings, String which, String reason) {
        Object spool = settings.get("spool.dir");
        if (spool == null || spool.toString().isBlank()) LOG.warn(KEEPING, which, reason);
        else LOG.error(KEEPING, which + ", WITHOUT the spool that spool.dir asks for", reason);
    }

    private static String oneLine(@Nullable Object value) {
        String text = String.valueOf(value);
        StringBuilder line = new StringBuilder();
        for (int i = 0; i < Math.min(text.length(), MAX_LOGGED_CHARS); i++) {
            line.append(Character.isISOControl(text.charAt(i)) ? ' ' : text.charAt(i));
        }
        return line.toString();
    }
}
