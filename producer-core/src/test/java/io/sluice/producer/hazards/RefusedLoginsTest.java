package io.sluice.producer.hazards;

import static io.sluice.broker.Api.SASL_AUTHENTICATE;
import static io.sluice.producer.Delivery.NOT_WRITTEN;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.Fault;
import io.sluice.broker.MiniBroker;
import io.sluice.producer.Reason;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Brokers that refuse good credentials for a while. */
class RefusedLoginsTest extends Story {
    private static final Duration SESSION = Duration.ofMinutes(20);
    private static final String[] LOGIN = {
        "security.protocol=SASL_PLAINTEXT", "sasl.mechanism=PLAIN", "sasl.username=app", "sasl.password=secret"
    };

    @BeforeEach
    void demandALogin() {
        broker.close();
        broker = MiniBroker.builder()
                .nodes(2)
                .user("app", "secret")
                .sessionLifetime(SESSION)
                .start();
        broker.createTopic(ORDERS, 1);
    }

    @Test
    void recordsWaitWhileRenewalsAndNewLoginsAreRefused() {
        startAndWriteFirst(LOGIN);
        Fault refusals = broker.onEvery(SASL_AUTHENTICATE).refuseLogin("Authentication failed");
        skip(SESSION);

        var waiting = send("a");
        refusals.awaitHits(8);
        refusals.clear();

        assertThat(waiting.join().offset()).isOne();
    }

    /** As Amazon MSK does when the principal has changed. */
    @Test
    void aRefusedRenewalIsFollowedByANewConnection() {
        startAndWriteFirst(LOGIN);
        Fault refusals = broker.onEvery(SASL_AUTHENTICATE).reloginsOnly().refuseLogin("Cannot change principals");
        skip(SESSION);

        assertThat(send("a").join().offset()).isOne();
        assertThat(refusals.hits()).isPositive();
    }

    @Test
    void aLastingRefusalIsNamedWhenTheRecordExpires() {
        // Limits so long that no login under way times out when time jumps, and takes the refusal's place.
        extraSettings.put("socket.connection.setup.timeout.ms", A_DAY.toMillis());
        extraSettings.put("request.timeout.ms", Duration.ofMinutes(59).toMillis());
        startAndWriteFirst(LOGIN);
        broker.setPassword("app", "rotated");
        skip(SESSION);
        var waiting = send("a");
        await(
                "the refusal is the last error",
                () -> producer.partitionStatus().stream()
                        .anyMatch(status -> status.lastError().orElse("").contains("refused")));
        assertThat(waiting).isNotDone();

        skip(Duration.ofMinutes(30));
        broker.onEvery(SASL_AUTHENTICATE).refuseLogin("Authentication failed").awaitHits(4);
        skip(Duration.ofMinutes(30));

        assertThat(assertFailed(waiting, Reason.TIMED_OUT, NOT_WRITTEN))
                .hasMessageContaining("the broker refused the user name or password");
    }

    @Test
    void credentialsThatNeverWorkedFailAtOnce() {
        broker.setPassword("app", "another");
        start(LOGIN);

        assertFailed(send("a"), Reason.AUTHENTICATION_FAILED, NOT_WRITTEN);
    }

    /** Amazon MSK says this to a fleet that starts at once. */
    @Test
    void tooManyConnectsIsWaitedOutEvenAtTheFirstLogin() {
        Fault refusals = broker.onNext(5, SASL_AUTHENTICATE).refuseLogin("[4f1c]: Too many connects");

        startAndWriteFirst(LOGIN);

        assertThat(refusals.hits()).isEqualTo(5);
    }
}
