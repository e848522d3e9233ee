package io.sluice.producer.internal.security;

import static io.sluice.producer.internal.config.SecuritySettings.SASL_JAAS_CONFIG;
import static io.sluice.producer.internal.config.SecuritySettings.SASL_KERBEROS_PRINCIPAL;
import static io.sluice.producer.internal.config.SecuritySettings.SASL_LOGIN_CALLBACK_HANDLER_CLASS;
import static io.sluice.producer.internal.config.SecuritySettings.SASL_MECHANISM;
import static io.sluice.producer.internal.config.SecuritySettings.SASL_MECHANISM_CLASS;
import static io.sluice.producer.internal.config.SecuritySettings.SASL_OAUTHBEARER_TOKEN_ENDPOINT_URL;
import static io.sluice.producer.internal.config.SecuritySettings.SASL_OAUTHBEARER_TOKEN_SUPPLIER;
import static io.sluice.producer.internal.config.SecuritySettings.SASL_PASSWORD;
import static io.sluice.producer.internal.config.SecuritySettings.SASL_USERNAME;

import io.sluice.producer.ConfigException;
import io.sluice.producer.SaslMechanism;
import io.sluice.producer.internal.config.Plugins;
import io.sluice.producer.internal.config.Printable;
import io.sluice.producer.internal.config.Settings;
import io.sluice.protocol.internal.sasl.PlainClient;
import io.sluice.protocol.internal.sasl.Scram;
import io.sluice.protocol.internal.sasl.ScramClient;
import io.sluice.protocol.internal.sasl.ScramPassword;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import javax.security.sasl.SaslClient;
import org.jspecify.annotations.Nullable;

/** Turns the {@code sasl.*} settings into a mechanism. Apache's login modules are known by name; none is loaded. */
public final class Mechanisms {
    private static final String BY_PASSWORD = "PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512";
    private static final Map<String, String> MECHANISMS_BY_MODULE = Map.of(
            "PlainLoginModule",
            BY_PASSWORD,
            "ScramLoginModule",
            BY_PASSWORD,
            "OAuthBearerLoginModule",
            "OAUTHBEARER",
            "Krb5LoginModule",
            "GSSAPI");

    private Mechanisms() {}

    /** Throws {@link ConfigException} for every mistake that can be seen without the network. */
    public static SaslMechanism of(Settings settings) {
        if (settings.isSet(SASL_MECHANISM_CLASS)) return pluggedIn(settings);
        String name = settings.get(SASL_MECHANISM).toUpperCase(Locale.ROOT);
        if (!settings.isSet(SASL_MECHANISM) && settings.isSet(SASL_OAUTHBEARER_TOKEN_SUPPLIER)) name = "OAUTHBEARER";
        if (!name.equals("OAUTHBEARER") && settings.isSet(SASL_LOGIN_CALLBACK_HANDLER_CLASS)) {
            throw new ConfigException(SASL_LOGIN_CALLBACK_HANDLER_CLASS + " is supported only with OAUTHBEARER. For "
                    + name + " remove it, or use kafka-adapter");
        }
        return switch (name) {
            case "PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512" -> byPassword(name, settings);
            case "OAUTHBEARER" -> oauth(settings);
            case "GSSAPI" -> kerberos(settings);
            default ->
                throw new ConfigException(
                        SASL_MECHANISM.name(),
                        Printable.of(name),
                        "expected PLAIN, SCRAM-SHA-256, SCRAM-SHA-512, OAUTHBEARER or GSSAPI. Another mechanism needs "
                                + SASL_MECHANISM_CLASS + " or, if it was written for Apache's client, kafka-adapter");
        };
    }

    private static SaslMechanism pluggedIn(Settings settings) {
        Object given = settings.get(SASL_MECHANISM_CLASS);
        if (given instanceof SaslMechanism ready) return ready;
        SaslMechanism created = Plugins.instantiate(SASL_MECHANISM_CLASS.name(), given, SaslMechanism.class);
        created.configure(settings.originals());
        return created;
    }

    private static SaslMechanism oauth(Settings settings) {
        boolean direct =
                settings.isSet(SASL_OAUTHBEARER_TOKEN_SUPPLIER) || settings.isSet(SASL_OAUTHBEARER_TOKEN_ENDPOINT_URL);
        JaasEntry entry = LoginConfig.find(settings);
        // The JVM's entry may be there for another client. If it is for OAuth, its options still count.
        boolean foreign = entry != null
                && direct
                && !settings.isSet(SASL_JAAS_CONFIG)
                && !"OAUTHBEARER".equals(MECHANISMS_BY_MODULE.get(entry.simpleName()));
        return OAuthMechanism.of(settings, foreign ? null : checked(entry, "OAUTHBEARER", "OAUTHBEARER", settings));
    }

    private static SaslMechanism kerberos(Settings settings) {
        JaasEntry entry = entryFor("GSSAPI", "GSSAPI", settings.isSet(SASL_KERBEROS_PRINCIPAL), settings);
        if (settings.isSet(SASL_USERNAME) && entry == null && !settings.isSet(SASL_KERBEROS_PRINCIPAL)) {
            throw mismatch("GSSAPI", SASL_USERNAME.name(), BY_PASSWORD, settings);
        }
        return KerberosMechanism.of(settings, entry);
    }

    private static SaslMechanism byPassword(String name, Settings settings) {
        Map<String, String> login = passwordLogin(name, settings);
        String user = login.getOrDefault("username", "");
        String password = login.getOrDefault("password", "");
        if (user.isEmpty() || password.isEmpty()) {
            throw new ConfigException(name + " needs a " + (user.isEmpty() ? "username" : "password")
                    + ". Give username=\"...\" and password=\"...\" in " + SASL_JAAS_CONFIG + ", or set "
                    + SASL_USERNAME
                    + " and " + SASL_PASSWORD);
        }
        Scram scram = Scram.named(name);
        if (scram == null) return new BuiltIn(name, () -> new PlainClient(user, password));
        boolean delegationToken = Boolean.parseBoolean(login.get("tokenauth"));
        ScramPassword shared = new ScramPassword(scram, password);
        return new BuiltIn(name, () -> new ScramClient(user, shared, delegationToken));
    }

    private static Map<String, String> passwordLogin(String name, Settings settings) {
        boolean direct = settings.isSet(SASL_USERNAME) || settings.isSet(SASL_PASSWORD);
        JaasEntry entry = entryFor(name, BY_PASSWORD, direct, settings);
        Map<String, String> login = new HashMap<>(entry == null ? Map.of() : entry.options());
        Map.of("username", SASL_USERNAME, "password", SASL_PASSWORD).forEach((option, setting) -> {
            String value = settings.orNull(setting);
            String earlier = value == null ? null : login.put(option, value);
            if (earlier != null && !earlier.equals(value)) {
                throw new ConfigException(
                        setting + " and the " + option + " in " + SASL_JAAS_CONFIG + " differ; remove one");
            }
        });
        return login;
    }

    /** The JAAS entry, if there is one. A login that is {@code direct}ly in the settings wins over the JVM's. */
    private static @Nullable JaasEntry entryFor(String name, String family, boolean direct, Settings settings) {
        if (direct && !settings.isSet(SASL_JAAS_CONFIG)) return null;
        return checked(LoginConfig.find(settings), name, family, settings);
    }

    /** Refuses an entry that is not for this family of mechanisms. */
    private static @Nullable JaasEntry checked(
            @Nullable JaasEntry entry, String name, String family, Settings settings) {
        if (entry == null) return null;
        String module = entry.simpleName();
        String served = MECHANISMS_BY_MODULE.get(module);
        if (family.equals(served)) return entry;
        if (served != null) throw mismatch(name, "the JAAS entry's " + module, served, settings);
        if (name.equals("GSSAPI")) return entry; // run as it stands, so any module that gets a ticket will do
        throw new ConfigException("The JAAS entry names " + (module.matches("\\w+Module") ? module : "a login module")
                + ", which is none of PlainLoginModule, ScramLoginModule and OAuthBearerLoginModule. Check the spelling; another"
                + " module needs kafka-adapter or " + SASL_MECHANISM_CLASS);
    }

    private static ConfigException mismatch(String name, String credential, String served, Settings settings) {
        return new ConfigException(
                SASL_MECHANISM + " is " + name + (settings.isSet(SASL_MECHANISM) ? "" : " by default") + ", but "
                        + credential + " is for " + served + ". Set " + SASL_MECHANISM + " to match");
    }

    private record BuiltIn(String name, Supplier<SaslClient> clients) implements SaslMechanism {
        @Override
        public SaslClient newClient(String host) {
            return clients.get();
        }
    }
}
