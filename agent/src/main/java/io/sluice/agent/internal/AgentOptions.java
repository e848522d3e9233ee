package io.sluice.agent.internal;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The options of the whole JVM. A system property wins over an environment variable, and that over an argument of
 * {@code -javaagent}, so that whoever deploys an image can override what was built into it.
 */
final class AgentOptions {
    private static final String ENABLED = "enabled";
    private static final String REPORT_ONLY = "report.only";
    private static final String CLIENT_IDS = "client.ids";
    private static final String CANARY_PERCENT = "canary.percent";
    private static final String CANARY_HOST = "canary.host";
    private static final List<String> NAMES = List.of(ENABLED, REPORT_ONLY, CLIENT_IDS, CANARY_PERCENT, CANARY_HOST);

    private static final String PROPERTY_PREFIX = "sluice.agent.";
    private static final String VARIABLE_PREFIX = "SLUICE_AGENT_";

    /** Images and start scripts use variables such as SLUICE_AGENT_JAR to install the agent. They are not meant for it. */
    private static final Set<String> SCRIPTS_VARIABLES = Set.of("jar", "path", "home", "url", "version", "opts");

    private final Map<String, Given> given = new HashMap<>();
    private final List<String> problems = new ArrayList<>();
    private final boolean hasArguments;
    private final boolean enabled;
    private final boolean reportOnly;
    private final @Nullable Pattern clientIds;
    private final @Nullable Canary canary;

    private AgentOptions(String arguments, Properties properties, Map<String, String> environment) {
        hasArguments = !arguments.isBlank();
        for (String argument : arguments.split(",", -1)) {
            String[] nameAndValue = argument.split("=", 2);
            String name = nameAndValue[0].strip();
            if (!argument.isBlank()) take(name, name, nameAndValue.length == 2 ? nameAndValue[1] : "");
        }
        take(ENABLED, "SLUICE_ENABLED", environment.get("SLUICE_ENABLED"));
        for (String variable : environment.keySet()) {
            if (!variable.startsWith(VARIABLE_PREFIX)) continue;
            String name = variable.substring(VARIABLE_PREFIX.length()).toLowerCase(Locale.ROOT);
            if (!SCRIPTS_VARIABLES.contains(name)) take(name.replace('_', '.'), variable, environment.get(variable));
        }
        take(ENABLED, Ruling.ENABLED, properties.getProperty(Ruling.ENABLED));
        for (String property : properties.stringPropertyNames()) {
            if (!property.startsWith(PROPERTY_PREFIX)) continue;
            take(property.substring(PROPERTY_PREFIX.length()), property, properties.getProperty(property));
        }
        enabled = flag(ENABLED, true);
        reportOnly = flag(REPORT_ONLY, false);
        clientIds = readClientIds();
        canary = readCanary();
    }

    static AgentOptions read(@Nullable String arguments, Properties properties, Map<String, String> environment) {
        return new AgentOptions(arguments == null ? "" : arguments, properties, environment);
    }

    /**
     * The options that are unknown or wrong. With any, nothing is switched: a misspelt {@code report.only} would
     * otherwise switch a whole fleet.
     */
    List<String> problems() {
        return problems;
    }

    boolean hasArguments() {
        return hasArguments;
    }

    boolean isEnabled() {
        return enabled;
    }

    String whyOff() {
        return String.valueOf(given.get(ENABLED));
    }

    boolean isReportOnly() {
        return reportOnly;
    }

    /** Says which option leaves this producer out, or returns null if none does. */
    @Nullable
    String exclusionOf(String clientId) {
        if (!enabled) return whyOff();
        if (clientIds != null && !clientIds.matcher(clientId).matches()) return String.valueOf(given.get(CLIENT_IDS));
        return canary == null ? null : canary.exclusion();
    }

    private void take(String name, String spelling, @Nullable String value) {
        if (value == null) return;
        if (NAMES.contains(name)) {
            given.put(name, new Given(spelling, value.strip()));
        } else {
            problems.add("the agent has no option " + spelling + "; it has " + String.join(", ", NAMES));
        }
    }

    private boolean flag(String name, boolean fallback) {
        Given option = given.get(name);
        if (option == null) return fallback;
        if (option.value.equalsIgnoreCase("true")) return true;
        if (option.value.equalsIgnoreCase("false")) return false;
        problems.add(option + "; give true or false");
        return fallback;
    }

    /** Commas separate the arguments of {@code -javaagent}, so a plus sign separates ids too. */
    private @Nullable Pattern readClientIds() {
        Given option = given.get(CLIENT_IDS);
        if (option == null) return null;
        List<String> patterns = new ArrayList<>();
        for (String id : option.value.split("[,+]", -1)) {
            if (!id.isBlank()) patterns.add(Pattern.quote(id.strip()).replace("*", "\\E.*\\Q"));
        }
        if (!patterns.isEmpty()) return Pattern.compile(String.join("|", patterns), Pattern.DOTALL);
        problems.add(option + "; give client ids, such as orders-*+billing");
        return null;
    }

    private @Nullable Canary readCanary() {
        Given host = given.get(CANARY_HOST);
        if (host != null && host.value.isEmpty()) problems.add(host + "; give a name");
        Given option = given.get(CANARY_PERCENT);
        if (option == null) return null;
        if (option.value.matches("100|\\d{1,2}")) {
            return new Canary(Integer.parseInt(option.value), host == null ? null : host.value);
        }
        problems.add(option + "; give a whole number from 0 to 100");
        return null;
    }

    /** An option under the name that the user wrote, so that a message leads them to the place to change. */
    private record Given(String spelling, String value) {
        @Override
        public String toString() {
            return spelling + " is " + (value.isEmpty() ? "empty" : value);
        }
    }
}
