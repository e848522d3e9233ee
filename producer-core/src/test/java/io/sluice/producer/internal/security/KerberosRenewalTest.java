package io.sluice.producer.internal.security;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.SocketTimeoutException;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.Map;
import javax.security.auth.Subject;
import javax.security.auth.callback.CallbackHandler;
import javax.security.auth.kerberos.KerberosPrincipal;
import javax.security.auth.kerberos.KerberosTicket;
import javax.security.auth.login.LoginException;
import javax.security.auth.spi.LoginModule;
import javax.security.sasl.AuthenticationException;
import javax.security.sasl.SaslException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A user's login module stands in for the KDC, and gives tickets that last 100 minutes. */
public class KerberosRenewalTest {
    // Static, because JAAS creates the module by its name.
    private static Instant now;
    private static int logins;
    private static boolean silent;

    private final KerberosMechanism kerberos =
            new KerberosMechanism(new JaasEntry(Tickets.class.getName(), Map.of()), "kafka", () -> now);

    @BeforeEach
    void reset() {
        now = Instant.parse("2030-01-01T00:00:00Z");
        logins = 0;
        silent = false;
    }

    @Test
    void aTicketIsSharedUntilFourFifthsOfItsLife() throws SaslException {
        Subject first = userAfter(0);

        assertThat(userAfter(79)).isSameAs(first);
        assertThat(userAfter(2)).isNotSameAs(first);
        assertThat(logins).isEqualTo(2);
    }

    @Test
    void whileTheKdcIsSilentTheOldTicketServesToItsEndAndOneConnectionAMinuteAsks() throws SaslException {
        Subject first = userAfter(0);
        silent = true;

        assertThat(userAfter(85)).isSameAs(first);
        assertThat(userAfter(0)).isSameAs(first);
        assertThat(logins).isEqualTo(2);
        assertThat(userAfter(1)).isSameAs(first);
        assertThat(logins).isEqualTo(3);
        assertThatThrownBy(() -> userAfter(14))
                .hasMessageContaining("the KDC cannot be reached")
                .isNotInstanceOf(AuthenticationException.class);
        silent = false;
        assertThat(userAfter(0)).isNotSameAs(first);
    }

    private Subject userAfter(int minutes) throws SaslException {
        now = now.plus(Duration.ofMinutes(minutes));
        return kerberos.loggedIn();
    }

    /** Puts a ticket-granting ticket in the subject. */
    public static final class Tickets implements LoginModule {
        private Subject subject;

        @Override
        public void initialize(Subject user, CallbackHandler prompts, Map<String, ?> shared, Map<String, ?> options) {
            subject = user;
        }

        @Override
        public boolean login() throws LoginException {
            logins++;
            if (silent) throw (LoginException) new LoginException().initCause(new SocketTimeoutException());
            return true;
        }

        @Override
        public boolean commit() {
            KerberosPrincipal client = new KerberosPrincipal("app@SLUICE.TEST");
            KerberosPrincipal kdc = new KerberosPrincipal("krbtgt/SLUICE.TEST@SLUICE.TEST");
            Date start = Date.from(now);
            Date end = Date.from(now.plus(Duration.ofMinutes(100)));
            return subject.getPrivateCredentials()
                    .add(new KerberosTicket(
                            new byte[1], client, kdc, new byte[16], 17, null, start, start, end, null, null));
        }

        @Override
        public boolean abort() {
            return true;
        }

        @Override
        public boolean logout() {
            return true;
        }
    }
}
