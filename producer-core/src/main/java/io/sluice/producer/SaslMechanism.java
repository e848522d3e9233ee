package io.sluice.producer;

import java.io.IOException;
import javax.security.sasl.SaslClient;

/**
 * A SASL mechanism of your own, given to the builder or named in {@code sasl.mechanism.class}. It takes the place of
 * {@code sasl.mechanism} and {@code sasl.jaas.config}.
 *
 * <p>Logins run on helper threads, several at once, and may block. The mechanism and its clients should throw {@link
 * javax.security.sasl.AuthenticationException} when trying again is useless: waiting records then fail at once. After
 * any other exception the producer backs off and tries again. Messages are logged, so keep secrets out of them.
 */
public interface SaslMechanism extends Configurable, AutoCloseable {
    /** The name by which the broker knows the mechanism, such as {@code AWS_MSK_IAM}. */
    String name();

    /** Starts one login to the broker at this host: on each new connection, and each time a session is renewed. */
    SaslClient newClient(String host) throws IOException;

    /** Called once, when the producer closes. */
    @Override
    default void close() {}
}
