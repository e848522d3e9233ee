package io.sluice.agent.internal.isolated;

import io.sluice.agent.internal.Ruling;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;

/** Decides for one producer, and logs the one line that says how. It links with any kafka-clients, however old. */
public final class ProducerSwitch {
    private static final Logger LOG = Loggers.getLogger("Agent");
    private static final String KEEPING = "Keeping Apache's producer{}: {} (Sluice {})";
    private static final int MAX_LOGGED_CHARS = 1000;

    private final Map<String, Object> settings;
    private final Ruling ruling;

    private ProducerSwitch(Map<String, Object> given, Ruling ruling) {
        this.settings = new HashMap<>(given);
        this.ruling = ruling;
        settings.remove(Ruling.ENABLED);
    }

    /**
     * Returns the fields of the switched producer by name, or null to keep Apache's.
     *
     * @throws KafkaException if the producer cannot be switched and the ruling forbids falling back
     */
    public static @Nullable Map<String, @Nullable Object> switchProducer(
            Map<String, Object> settings,
            @Nullable Object keySerializer,
            @Nullable Object valueSerializer,
            Ruling ruling) {
        ProducerSwitch decision = new ProducerSwitch(settings, ruling);
        if (ruling.reportOnly()) {
            decision.report();
        } else if (ruling.exclusion() != null) {
            decision.keep(true, oneLine(ruling.exclusion()));
        } else if (ruling.obstacle() != null) {
            decision.fallBack(oneLine(ruling.obstacle()), null);
        } else {
            return decision.start(keySerializer, valueSerializer);
        }
        return null;
    }

    private @Nullable Map<String, @Nullable Object> start(
            @Nullable Object keySerializer, @Nullable Object valueSerializer) {
        try {
            Map<String, @Nullable Object> fields =
                    SwitchedFields.create(settings, keySerializer, valueSerializer, ruling.forFlink());
            LOG.info("Switched {} to Sluice {}", oneLine(fields.get("clientId")), ruling.release());
            return fields;
        } catch (LinkageError mismatch) {
            fallBack(oneLine(mismatch), mismatch);
        } catch (RuntimeException refused) {
            if (ruling.forbidsFallback()) throw refused;
            // If the settings are wrong for Apache's producer too, it throws what the application expects.
            List<String> all = refusedSettings();
            keep(false, all.size() > 1 ? String.join("; ", all) : messageOf(refused));
        }
        return null;
    }

    /** An excluded producer is judged too, because the exclusion is lifted in a later step of a rollout. */
    private void report() {
        List<String> reasons = new ArrayList<>();
        if (ruling.obstacle() != null) reasons.add(oneLine(ruling.obstacle()));
        reasons.addAll(refusedSettings());
        String outcome = "it would be switched";
        if (!reasons.isEmpty()) {
            outcome = (ruling.asksForSpool() ? "its constructor would fail: " : "it would stay Apache's: ")
                    + String.join("; ", reasons);
        }
        if (ruling.exclusion() != null) {
            outcome = "it is left out, as " + oneLine(ruling.exclusion()) + "; otherwise " + outcome;
        }
        keep(reasons.isEmpty(), "report only; " + outcome);
    }

    private List<String> refusedSettings() {
        try {
            return SwitchedFields.refusals(settings).stream()
                    .map(ProducerSwitch::oneLine)
                    .toList();
        } catch (LinkageError mismatch) {
            return ruling.obstacle() != null ? List.of() : List.of(oneLine(mismatch));
        } catch (RuntimeException unreadable) {
            return List.of(messageOf(unreadable));
        }
    }

    private void fallBack(String reason, @Nullable Throwable cause) {
        if (ruling.forbidsFallback()) {
            throw new KafkaException(
                    "Failed to construct kafka producer: spool.dir asks for a spool, which Apache's producer does not"
                            + " have, and this one cannot run on Sluice: " + reason
                            + ". Remove that cause, or remove spool.dir",
                    cause);
        }
        keep(false, reason);
    }

    /** An application that asked for a spool counts on it, so going without is an error even when it is intended. */
    private void keep(boolean intended, String reason) {
        Object clientId = settings.get("client.id");
        String which = clientId == null ? "" : " for " + oneLine(clientId);
        if (ruling.asksForSpool()) {
            which += ", WITHOUT the spool in " + oneLine(ruling.spoolDirectory());
            LOG.error(KEEPING, which, reason + ". " + Ruling.HOW_TO_DRAIN, ruling.release());
        } else if (intended) {
            LOG.info(KEEPING, which, reason, ruling.release());
        } else {
            LOG.warn(KEEPING, which, reason, ruling.release());
        }
    }

    private static String messageOf(RuntimeException thrown) {
        return oneLine(thrown.getMessage() == null ? thrown : thrown.getMessage());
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
