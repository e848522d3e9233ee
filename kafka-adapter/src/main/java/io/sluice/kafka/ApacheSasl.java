package io.sluice.kafka;

import io.sluice.producer.SaslMechanism;
import java.security.PrivilegedActionException;
import java.security.PrivilegedExceptionAction;
import java.util.Map;
import java.util.Objects;
import javax.security.auth.Subject;
import javax.security.auth.login.LoginException;
import javax.security.sasl.AuthenticationException;
import javax.security.sasl.Sasl;
import javax.security.sasl.SaslClient;
import javax.security.sasl.SaslException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.config.SaslConfigs;
import org.apache.kafka.common.security.JaasContext;
import org.apache.kafka.common.security.auth.AuthenticateCallbackHandler;
import org.apache.kafka.common.security.auth.Login;
import org.apache.kafka.common.security.authenticator.DefaultLogin;
import org.apache.kafka.common.security.authenticator.LoginManager;
import org.apache.kafka.common.security.authenticator.SaslClientAuthenticator;
import org.apache.kafka.common.security.authenticator.SaslClientCallbackHandler;
import org.apache.kafka.common.security.kerberos.KerberosClientCallbackHandler;
import org.apache.kafka.common.security.kerberos.KerberosLogin;
import org.apache.kafka.common.security.oauthbearer.internals.OAuthBearerRefreshingLogin;
import org.apache.kafka.common.security.oauthbearer.internals.OAuthBearerSaslClientCallbackHandler;
import org.jspecify.annotations.Nullable;

/**
 * Runs SASL plug-ins that were written for Apache's client, such as MSK IAM. The login, its renewal and the callback
 * handlers are left to kafka-clients; the core only carries the tokens of the resulting {@link SaslClient}.
 */
final class ApacheSasl implements SaslMechanism {
    private static final String KERBEROS = "GSSAPI";
    private static final String OAUTH = "OAUTHBEARER";

    private final String mechanism;
    private final Map<String, Object> configs;
    private final LoginManager login;
    private final AuthenticateCallbackHandler handler;

    /** Logs in. The host logs out again, and closes the handler. */
    ApacheSasl(ApacheSettings settings, PluginHost host) {
        AbstractConfig config = settings.config();
        mechanism = config.getString(SaslConfigs.SASL_MECHANISM);
        configs = settings.forSecurityPlugins();

        JaasContext jaas = readJaas(configs);
        AuthenticateCallbackHandler named = config.getConfiguredInstance(
                SaslConfigs.SASL_CLIENT_CALLBACK_HANDLER_CLASS, AuthenticateCallbackHandler.class);
        handler = named != null ? named : defaultHandler(mechanism);
        host.closeLater(handler::close);
        handler.configure(configs, mechanism, jaas.configurationEntries());
        try {
            login = LoginManager.acquireLoginManager(jaas, mechanism, defaultLogin(mechanism), configs);
        } catch (LoginException e) {
            throw new KafkaException("The " + mechanism + " login failed: " + e.getMessage(), e);
        }
        host.closeLater(login::release);
    }

    @Override
    public String name() {
        return mechanism;
    }

    @Override
    public SaslClient newClient(String host) throws SaslException {
        String principal = mechanism.equals(KERBEROS) ? SaslClientAuthenticator.firstPrincipal(login.subject()) : null;
        return new SubjectsClient(asSubject(() -> {
            SaslClient client = Sasl.createSaslClient(
                    new String[] {mechanism}, principal, login.serviceName(), host, configs, handler);
            if (client != null) return client;
            throw new SaslException(
                    "No SASL provider offers " + mechanism + "; check sasl.mechanism and the login module");
        }));
    }

    /** Handlers find their credentials in the current subject. As in Apache's client, a failure here is final. */
    private <T extends @Nullable Object> T asSubject(PrivilegedExceptionAction<T> step) throws SaslException {
        try {
            return Subject.doAs(login.subject(), step);
        } catch (PrivilegedActionException e) {
            Exception cause = e.getException();
            throw new AuthenticationException(Objects.requireNonNullElse(cause.getMessage(), cause.toString()), cause);
        }
    }

    @SuppressWarnings("UnusedException") // Apache's parser quotes the text that it stumbled on, often a password
    private static JaasContext readJaas(Map<String, Object> configs) {
        try {
            return JaasContext.loadClientContext(configs);
        } catch (IllegalArgumentException | KafkaException | SecurityException withSecrets) {
            throw new ConfigException(
                    "sasl.jaas.config is missing, malformed or names a forbidden module. Write it as: "
                            + "LoginModuleClass required option=\"value\"; (details are withheld, since they may show a secret)");
        }
    }

    private static AuthenticateCallbackHandler defaultHandler(String mechanism) {
        return switch (mechanism) {
            case KERBEROS -> new KerberosClientCallbackHandler();
            case OAUTH -> new OAuthBearerSaslClientCallbackHandler();
            default -> new SaslClientCallbackHandler();
        };
    }

    private static Class<? extends Login> defaultLogin(String mechanism) {
        return switch (mechanism) {
            case KERBEROS -> KerberosLogin.class;
            case OAUTH -> OAuthBearerRefreshingLogin.class;
            default -> DefaultLogin.class;
        };
    }

    /** A client that answers each challenge as the logged-in subject. */
    private final class SubjectsClient implements SaslClient {
        private final SaslClient client;

        SubjectsClient(SaslClient client) {
            this.client = client;
        }

        @Override
        public byte[] evaluateChallenge(byte[] challenge) throws SaslException {
            return asSubject(() -> client.evaluateChallenge(challenge));
        }

        @Override
        public String getMechanismName() {
            return client.getMechanismName();
        }

        @Override
        public boolean hasInitialResponse() {
            return client.hasInitialResponse();
        }

        @Override
        public boolean isComplete() {
            return client.isComplete();
        }

        @Override
        public byte[] unwrap(byte[] incoming, int offset, int length) throws SaslException {
            return client.unwrap(incoming, offset, length);
        }

        @Override
        public byte[] wrap(byte[] outgoing, int offset, int length) throws SaslException {
            return client.wrap(outgoing, offset, length);
        }

        @Override
        public Object getNegotiatedProperty(String name) {
            return client.getNegotiatedProperty(name);
        }

        @Override
        public void dispose() throws SaslException {
            client.dispose();
        }
    }
}
