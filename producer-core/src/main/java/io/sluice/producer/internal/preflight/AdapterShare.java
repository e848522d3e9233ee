package io.sluice.producer.internal.preflight;

import io.sluice.producer.internal.config.Printable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Which of an application's settings kafka-adapter, and so the agent, acts on with Apache's own classes, and which it
 * leaves to the core. The rules are here because {@code sluice check} applies them too, and has no kafka-clients.
 */
public final class AdapterShare {
    private static final String HOST_CHECK = "ssl.endpoint.identification.algorithm";
    private static final String ENGINE_FACTORY = "ssl.engine.factory.class";
    private static final String APACHES_OWN = "org.apache.kafka.common.security.";

    private static final Set<String> CORE_MECHANISMS =
            Set.of("PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", "OAUTHBEARER", "GSSAPI");

    /** With any of these, the login is done by Apache's classes. */
    private static final List<String> LOGIN_PLUGINS =
            List.of("sasl.client.callback.handler.class", "sasl.login.class", "sasl.oauthbearer.jwt.retriever.class");

    private static final List<String> OTHER_PLUGINS = List.of(
            "key.serializer",
            "value.serializer",
            "partitioner.class",
            "interceptor.classes",
            "security.providers",
            ENGINE_FACTORY);

    private AdapterShare() {}

    /** A new map of what the core is to act on. Values must be plain: a password as a string. */
    public static Map<String, Object> leftToCore(Map<String, Object> given) {
        Map<String, Object> settings = new HashMap<>(given);
        settings.keySet().removeIf(name -> isAdapters(name) || name.startsWith("metrics.context."));
        if (needsApacheLogin(given)) settings.keySet().removeIf(name -> name.startsWith("sasl."));
        if (needsEngineFactory(given)) {
            settings.keySet().removeIf(name -> name.startsWith("ssl.") && !name.equals(HOST_CHECK));
        }
        settings.remove("client.id", ""); // Apache's client takes an empty id for none
        settings.put("metric.reporters", ""); // Apache's JmxReporter makes the MBeans
        return settings;
    }

    private static boolean isAdapters(String name) {
        return OTHER_PLUGINS.contains(name) || LOGIN_PLUGINS.contains(name) || name.startsWith("config.providers");
    }

    /**
     * Lists what the core would refuse of its share.
     *
     * @param given the settings, with config providers applied
     * @param written the same before that. A message quotes the placeholder, since what it stands for may be a secret.
     */
    public static List<String> refusals(Map<String, Object> given, Map<String, Object> written) {
        Map<String, Object> settings = leftToCore(given);
        // The adapter would hand the core a mechanism of its own, and the core would then check no login.
        if (needsApacheLogin(given)) settings.put("sasl.mechanism.class", "kafka-adapter");
        List<String> refusals = new ArrayList<>(Refusals.of(settings));
        written.forEach((name, placeholder) -> {
            Object value = settings.get(name);
            if (value == null || !(placeholder instanceof String text) || !text.contains("${")) return;
            refusals.replaceAll(message -> message.replace(quoted(value), quoted(placeholder)));
        });
        return refusals;
    }

    private static String quoted(Object value) {
        return '"' + Printable.of(value) + '"';
    }

    /** Whether there is a login, and it asks for more than the core's own mechanisms offer. */
    public static boolean needsApacheLogin(Map<String, Object> given) {
        if (!uses("SASL", given) || given.get("sasl.mechanism.class") != null) return false;
        String mechanism = textOf(given.get("sasl.mechanism"));
        String handler = textOf(given.get("sasl.login.callback.handler.class"));
        String jaas = textOf(given.get("sasl.jaas.config"));
        return (mechanism != null && !CORE_MECHANISMS.contains(mechanism))
                || LOGIN_PLUGINS.stream().anyMatch(setting -> given.get(setting) != null)
                || (handler != null && !handler.startsWith(APACHES_OWN))
                || (jaas != null && !jaas.contains(APACHES_OWN) && !jaas.contains("Krb5LoginModule"));
    }

    /** Whether there is TLS, and a class of the application's sets it up. */
    public static boolean needsEngineFactory(Map<String, Object> given) {
        return uses("SSL", given) && given.get(ENGINE_FACTORY) != null;
    }

    private static boolean uses(String layer, Map<String, Object> given) {
        return String.valueOf(given.get("security.protocol"))
                .toUpperCase(Locale.ROOT)
                .contains(layer);
    }

    private static @Nullable String textOf(@Nullable Object value) {
        if (value == null) return null;
        return value instanceof Class<?> type
                ? type.getName()
                : value.toString().strip();
    }
}
