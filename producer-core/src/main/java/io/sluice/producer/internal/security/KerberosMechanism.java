package io.sluice.producer.internal.security;

import static io.sluice.producer.internal.config.SecuritySettings.SASL_JAAS_CONFIG;
import static io.sluice.producer.internal.config.SecuritySettings.SASL_KERBEROS_KEYTAB;
import static io.sluice.producer.internal.config.SecuritySettings.SASL_KERBEROS_PRINCIPAL;
import static io.sluice.producer.internal.config.SecuritySettings.SASL_KERBEROS_SERVICE_NAME;

import io.sluice.producer.ConfigException;
import io.sluice.producer.SaslMechanism;
import io.sluice.producer.internal.config.Printable;
import io.sluice.producer.internal.config.Settings;
import io.sluice.protocol.internal.sasl.ClientLogin;
import java.io.File;
import java.io.IOException;
import java.security.PrivilegedActionException;
import java.security.PrivilegedExceptionAction;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.Map;
import javax.security.auth.Subject;
import javax.security.auth.callback.Callback;
import javax.security.auth.callback.UnsupportedCallbackException;
import javax.security.auth.kerberos.KerberosTicket;
import javax.security.auth.login.AppConfigurationEntry;
import javax.security.auth.login.AppConfigurationEntry.LoginModuleControlFlag;
import javax.security.auth.login.Configuration;
import javax.security.auth.login.LoginContext;
import javax.security.auth.login.LoginException;
import javax.security.sasl.AuthenticationException;
import javax.security.sasl.Sasl;
import javax.security.sasl.SaslClient;
import javax.security.sasl.SaslException;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** GSSAPI through the JDK. It logs in when a connection needs it, and again once the ticket is four fifths spent. */
final class KerberosMechanism implements SaslMechanism {
    private static final String NAME = "GSSAPI";
    private static final String NO_KEY = "neither the keytab nor the ticket cache has this principal";

    private static final double RENEWAL_SHARE = 0.8;

    /** A silent KDC holds a login up for longer than a connection will wait, so not every connection may ask it. */
    private static final Duration RENEWAL_PAUSE = Duration.ofMinutes(1);

    private final JaasEntry entry;
    private final String service;
    private final InstantSource clock;

    // Guarded by this.
    private Subject subject = new Subject();
    private Instant nextRenewal = Instant.MIN;

    KerberosMechanism(JaasEntry entry, String service, InstantSource clock) {
        this.entry = entry;
        this.service = service;
        this.clock = clock;
    }

    static KerberosMechanism of(Settings settings, @Nullable JaasEntry given) {
        JaasEntry entry = given != null ? given : fromSettings(settings);
        String inJaas = entry.options().get("serviceName");
        String service = settings.isSet(SASL_KERBEROS_SERVICE_NAME) ? settings.get(SASL_KERBEROS_SERVICE_NAME) : inJaas;
        if (service == null) {
            throw new ConfigException("GSSAPI needs " + SASL_KERBEROS_SERVICE_NAME + ", which is usually kafka");
        }
        if (inJaas != null && !inJaas.equals(service)) {
            throw new ConfigException(
                    SASL_KERBEROS_SERVICE_NAME + " and the JAAS entry's serviceName differ; remove one");
        }
        String keytab = entry.options().get("keyTab");
        boolean needsKeytab = Boolean.parseBoolean(entry.options().get("useKeyTab"))
                && !Boolean.parseBoolean(entry.options().get("useTicketCache"));
        if (needsKeytab && keytab != null && !keytab.startsWith("file:") && !new File(keytab).canRead()) {
            throw new ConfigException("The keytab " + Printable.of(new File(keytab).getAbsolutePath())
                    + " does not exist or cannot be read");
        }
        return new KerberosMechanism(entry, service, InstantSource.system());
    }

    /** librdkafka's way: a principal, with a keytab or else the ticket cache. */
    private static JaasEntry fromSettings(Settings settings) {
        if (!settings.isSet(SASL_KERBEROS_PRINCIPAL)) {
            throw new ConfigException(
                    "No login is configured for GSSAPI, which is the default sasl.mechanism. Choose another,"
                            + " or set " + SASL_JAAS_CONFIG + " or " + SASL_KERBEROS_PRINCIPAL
                            + ", or give the file of -D"
                            + LoginConfig.FILE_PROPERTY + " a " + LoginConfig.SECTION + " section");
        }
        Map<String, String> options = new HashMap<>(Map.of("principal", settings.get(SASL_KERBEROS_PRINCIPAL)));
        String keytab = settings.orNull(SASL_KERBEROS_KEYTAB);
        options.putAll(
                keytab == null ? Map.of("useTicketCache", "true") : Map.of("useKeyTab", "true", "keyTab", keytab));
        return new JaasEntry("com.sun.security.auth.module.Krb5LoginModule", options);
    }

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public SaslClient newClient(String host) throws SaslException {
        Subject user = loggedIn();
        SaslClient client = as(user, () -> Sasl.createSaslClient(new String[] {NAME}, null, service, host, null, null));
        if (client == null) {
            throw new AuthenticationException("This JVM has no GSSAPI: add the module jdk.security.jgss");
        }
        return new ClientLogin(NAME) {
            @Override
            public byte @Nullable [] evaluateChallenge(byte[] challenge) throws SaslException {
                return as(user, () -> client.evaluateChallenge(challenge));
            }

            @Override
            public boolean isComplete() {
                return client.isComplete();
            }

            @Override
            public void dispose() throws SaslException {
                client.dispose();
            }
        };
    }

    synchronized Subject loggedIn() throws SaslException {
        if (hasTicketWithin(clock.instant().isBefore(nextRenewal) ? 1.0 : RENEWAL_SHARE)) return subject;
        Configuration configuration = new Configuration() {
            @Override
            public AppConfigurationEntry[] getAppConfigurationEntry(String name) {
                return new AppConfigurationEntry[] {
                    new AppConfigurationEntry(entry.module(), LoginModuleControlFlag.REQUIRED, entry.options())
                };
            }
        };
        try {
            Subject fresh = new Subject();
            new LoginContext(LoginConfig.SECTION, fresh, KerberosMechanism::refusePrompt, configuration).login();
            subject = fresh;
        } catch (LoginException e) {
            SaslException failure = failure("the Kerberos login failed", e);
            if (!hasTicketWithin(1.0)) throw failure;
            nextRenewal = clock.instant().plus(RENEWAL_PAUSE);
            LoggerFactory.getLogger(KerberosMechanism.class)
                    .warn("Keeping the present Kerberos ticket while it lasts: {}", failure.getMessage());
        }
        return subject;
    }

    private boolean hasTicketWithin(double shareOfLife) {
        for (KerberosTicket ticket : subject.getPrivateCredentials(KerberosTicket.class)) {
            if (ticket.isDestroyed() || !ticket.getServer().getName().startsWith("krbtgt/")) continue;
            Instant start = ticket.getStartTime().toInstant();
            long lifeMillis =
                    Duration.between(start, ticket.getEndTime().toInstant()).toMillis();
            if (Duration.between(start, clock.instant()).toMillis() < lifeMillis * shareOfLife) return true;
        }
        return false;
    }

    private static void refusePrompt(Callback[] prompts) throws UnsupportedCallbackException {
        throw new UnsupportedCallbackException(prompts[0], NO_KEY);
    }

    private <T> T as(Subject user, PrivilegedExceptionAction<T> action) throws SaslException {
        try {
            return Subject.doAs(user, action);
        } catch (PrivilegedActionException e) {
            throw failure("Kerberos gave no access to the service " + service, e.getException());
        }
    }

    /** An unreachable KDC is worth another try, but a refusal, as of a wrong key, would only be repeated. */
    private static SaslException failure(String what, Exception cause) {
        Throwable root = cause;
        while (root.getCause() != null) root = root.getCause();
        boolean unreachable = root instanceof IOException && !(root instanceof SaslException);
        // The JDK's SASL wrapper says only that something failed, and the root is often a side effect.
        Throwable telling = cause instanceof SaslException && cause.getCause() != null ? cause.getCause() : cause;
        String said = String.valueOf(telling.getMessage());
        return unreachable
                ? new SaslException(what + ", because the KDC cannot be reached: " + root, cause)
                : new AuthenticationException(what + ": " + (said.contains(NO_KEY) ? NO_KEY : said), cause);
    }
}
