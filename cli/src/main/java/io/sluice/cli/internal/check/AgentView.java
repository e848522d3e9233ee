package io.sluice.cli.internal.check;

import io.sluice.producer.ConfigException;
import io.sluice.producer.internal.config.Placeholders;
import io.sluice.producer.internal.preflight.AdapterShare;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * An application's settings as the agent sees them. The command does not have the application's classes, so whatever
 * depends on them is reported as not checked.
 */
final class AgentView {
    private static final String ENABLED = "sluice.enabled";

    private final Map<String, Object> settings = new LinkedHashMap<>();
    private final Map<String, String> whyUnknown = new TreeMap<>();
    private final Map<String, Object> written;
    private final String enabled;

    AgentView(Map<String, Object> written) {
        this.written = written;
        List<ConfigException> missingProviders = new ArrayList<>();
        Placeholders placeholders = new Placeholders(written, missingProviders);
        written.forEach((name, value) -> {
            try {
                Object filled = placeholders.fill(name, value);
                if (!missingProviders.isEmpty() && filled.toString().contains("${")) {
                    whyUnknown.put(name, "its value comes from a config provider of the application");
                } else {
                    settings.put(name, filled);
                }
            } catch (ConfigException unavailable) {
                whyUnknown.put(name, String.valueOf(unavailable.getMessage()));
            }
        });
        enabled = settings.getOrDefault(ENABLED, "true").toString().strip();
    }

    List<String> refusals() {
        Map<String, Object> judged = CheckCommand.withAnyAddress(settings);
        // Without all of its values, a correct login or key store would seem to lack a part.
        if (lacksValueOf("sasl\\..*|ssl\\..*")) judged.remove("security.protocol");
        List<String> refusals = new ArrayList<>(AdapterShare.refusals(judged, written));
        if (!enabled.matches("(?i)true|false")) refusals.add(ENABLED + " is " + enabled + "; give true or false");
        return refusals;
    }

    /** Call it if nothing is refused. */
    void describe(Report report) {
        report.pass(
                "agent",
                enabled.equalsIgnoreCase("true")
                        ? "it would switch this producer to Sluice"
                        : "it accepts the settings, but keeps Apache's producer while " + ENABLED + " is false");
        whyUnknown.forEach((name, why) ->
                report.warn("agent", name + " is not checked: " + why, "give its value with -X " + name + "=VALUE"));
    }

    /** Whether the command can reach the cluster in the way that the application would. */
    boolean canConnect() {
        return !lacksValueOf("bootstrap\\.servers|security\\.protocol|sasl\\..*|ssl\\..*")
                && !AdapterShare.needsApacheLogin(settings)
                && !AdapterShare.needsEngineFactory(settings);
    }

    Map<String, Object> forCore() {
        return AdapterShare.leftToCore(settings);
    }

    private boolean lacksValueOf(String namePattern) {
        return whyUnknown.keySet().stream().anyMatch(name -> name.matches(namePattern));
    }
}
