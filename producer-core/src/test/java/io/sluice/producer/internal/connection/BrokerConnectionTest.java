package io.sluice.producer.internal.connection;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.producer.internal.connection.BrokerConnection.State;
import io.sluice.producer.internal.connection.ConnectionFailure.Step;
import io.sluice.producer.internal.connection.Rig.Peer;
import io.sluice.protocol.internal.message.ApiVersionsResponse;
import io.sluice.protocol.internal.message.ApiVersionsResponse.ApiVersion;
import io.sluice.protocol.internal.message.ProduceRequest;
import io.sluice.protocol.internal.message.ProduceResponse;
import io.sluice.protocol.internal.message.RequestHeader;
import io.sluice.protocol.internal.message.SaslAuthenticateResponse;
import io.sluice.protocol.internal.message.SaslHandshakeResponse;
import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.PrintStream;
import java.net.ConnectException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BrokerConnectionTest {
    private static final String[] PLAIN_LOGIN = {
        "security.protocol=SASL_PLAINTEXT", "sasl.mechanism=PLAIN", "sasl.username=app", "sasl.password=secret"
    };

    @Test
    void aReadyConnectionKnowsVersionsAndWakesOnlyToKeepAliveAndToCloseWhenIdle() {
        Rig rig = new Rig();
        Peer peer = rig.greet();

        assertThat(rig.connection.version(ApiKey.PRODUCE)).isEqualTo(ApiKey.PRODUCE.maxVersion());
        assertThat(rig.connection.featureLevel("transaction.version")).isEqualTo((short) 2);
        assertThat(rig.connection.featuresEpoch()).isEqualTo(7);
        assertThat(rig.passToDeadline()).isEqualTo(300_000);
        assertThat(peer.unanswered).extracting(RequestHeader::apiKey).containsExactly(ApiKey.API_VERSIONS);
        peer.answer(Rig.allVersions());
        assertThat(rig.passToDeadline()).isEqualTo(240_000);
        assertThat(peer.closed).isTrue();
        assertThat(rig.events).isEmpty();
        assertThat(rig.connection.nextDeadlineNanos()).isEqualTo(Long.MAX_VALUE);
        assertThat(rig.dial()).as("no backoff follows").isNotSameAs(peer);
    }

    @Test
    void anOldBrokerIsAskedAgainInTheOldestVersionAndItsLimitsAreNamed() {
        Rig rig = new Rig();
        Peer peer = rig.dial();
        peer.accept();
        peer.answer(new ApiVersionsResponse(ErrorCode.UNSUPPORTED_VERSION, List.of(), 0, List.of(), -1, List.of()));

        assertThat(peer.unanswered).extracting(RequestHeader::version).containsExactly((short) 0);
        ApiVersion oldProduce = new ApiVersion((short) 0, (short) 0, (short) 2);
        peer.answer(new ApiVersionsResponse(
                ErrorCode.NONE, List.of(oldProduce, ApiVersion.of(ApiKey.METADATA)), 0, List.of(), -1, List.of()));
        assertThatThrownBy(() -> rig.connection.version(ApiKey.PRODUCE))
                .hasMessageContainingAll("broker.test:9092", "0 to 2", "3 to ");
    }

    @Test
    void aControllersPortNeverBecomesReady() {
        Rig rig = new Rig();
        Peer peer = rig.dial();
        peer.accept();
        List<ApiVersion> offered = List.of(ApiVersion.of(ApiKey.API_VERSIONS), ApiVersion.of(ApiKey.FETCH));
        peer.answer(new ApiVersionsResponse(ErrorCode.NONE, offered, 0, List.of(), -1, List.of()));

        assertThat(rig.events).containsExactly("failed");
        assertThat(rig.connection.lastFailure()).hasMessageContainingAll("broker.test:9092", "KRaft controller");
        assertThat(rig.connection.lastFailure().step()).isEqualTo(Step.VERSIONS);
    }

    @Test
    void everyAddressIsTriedBeforeBackingOffAndTheNameIsLookedUpAfresh() {
        Rig rig = new Rig();
        rig.addressCount = 2;
        rig.dial().breakWith(new ConnectException("Connection refused"));
        assertThat(rig.events).isEmpty();
        assertThat(rig.passToDeadline()).isBetween(8_000L, 12_000L);

        assertThat(rig.peers)
                .extracting(peer -> peer.address.getAddress().getHostAddress())
                .containsExactly("127.0.0.1", "127.0.0.2");
        assertThat(rig.events).containsExactly("failed");
        assertThat(rig.connection.lastFailure())
                .hasMessageContainingAll("broker.test:9092", "socket.connection.setup.timeout.ms");
        assertThat(rig.connection.lastFailure().step()).isEqualTo(Step.TCP);
        rig.pass(100);
        rig.greet();
        assertThat(rig.lookups).isEqualTo(2);
        assertThat(rig.connection.lastFailure()).isNull();
    }

    @Test
    void theBackoffGrowsToItsCapAndWakesOnlyThoseWhoAsked() {
        Rig rig = new Rig();
        List<Long> waits = new ArrayList<>();
        for (int i = 0; i < 8; i++) {
            rig.dial().breakWith(new ConnectException("Connection refused"));
            assertThat(rig.connection.nextDeadlineNanos()).isEqualTo(Long.MAX_VALUE);
            rig.connection.connect(rig.nowNanos);
            waits.add(rig.passToDeadline());
            assertThat(rig.connection.nextDeadlineNanos()).isEqualTo(Long.MAX_VALUE);
        }

        assertThat(waits.get(0)).isBetween(40L, 60L);
        assertThat(waits.get(2)).isBetween(160L, 240L);
        assertThat(waits.get(7)).isBetween(800L, 1000L);
    }

    @Test
    void anOutageIsLoggedWhenItBeginsAndWhenItEnds() {
        PrintStream original = System.err;
        ByteArrayOutputStream log = new ByteArrayOutputStream();
        System.setErr(new PrintStream(log, true, UTF_8));
        try {
            Rig rig = new Rig();
            for (int i = 0; i < 5; i++) {
                rig.dial().breakWith(new ConnectException("Connection refused"));
                rig.pass(1000);
            }
            Peer peer = rig.greet();
            rig.send("a", true);
            peer.answer(Rig.answer(0));
        } finally {
            System.setErr(original);
        }

        assertThat(log.toString(UTF_8).lines().filter(line -> line.contains("broker.test")))
                .satisfiesExactly(
                        line -> assertThat(line).contains("WARN", "Connection refused"),
                        line -> assertThat(line).contains("INFO", "answers again"));
    }

    @Test
    void anUnknownHostCanHealAndALateAnswerFromDnsIsIgnored() {
        Rig rig = new Rig();
        rig.addressCount = 0;
        rig.connection.connect(0);
        rig.runPosted();
        assertThat(rig.connection.lastFailure().step()).isEqualTo(Step.DNS);
        assertThat(rig.connection.lastFailure().canHeal()).isTrue();

        rig.addressCount = 1;
        rig.pass(100);
        rig.connection.connect(rig.nowNanos);
        rig.passToDeadline();
        rig.runPosted();
        assertThat(rig.connection.lastFailure()).hasMessageContaining("no answer from DNS");
        assertThat(rig.peers).isEmpty();
    }

    @Test
    void nothingCallsBackFromSendAndTheWindowIsKept() {
        Rig rig = new Rig("max.in.flight.requests.per.connection=2");
        Peer peer = rig.greet();
        rig.send("a", true);
        rig.send("b", true);

        assertThat(rig.events).isEmpty();
        assertThat(rig.canSend()).isFalse();
        peer.answer(Rig.answer(0));
        assertThat(rig.events).containsExactly("a written", "b written", "a answered");
        assertThat(rig.canSend()).isTrue();
    }

    @Test
    void aRequestWithoutResponseEndsWhenItIsWritten() {
        Rig rig = new Rig();
        Peer peer = rig.greet();
        rig.send("a", false);
        assertThat(rig.passToDeadline()).isZero();
        peer.full = true;
        rig.send("b", false);

        assertThat(rig.events).containsExactly("a written");
        assertThat(rig.canSend()).isFalse();
        peer.listener.onWritten(rig.nowNanos);
        rig.connection.close("the test is over", rig.nowNanos);
        assertThat(rig.events).containsExactly("a written", "b written");
    }

    @Test
    void aSilentBrokerFailsRequestsInOrderAndTellsWhichMayHaveArrived() {
        Rig rig = new Rig();
        Peer peer = rig.greet();
        rig.send("a", true);
        rig.send("b", false);
        peer.full = true;
        rig.send("c", true);
        rig.pass(0);

        assertThat(rig.passToDeadline()).isEqualTo(30_000);
        assertThat(rig.events).containsExactly("a written", "b written", "a in doubt", "c not sent", "failed");
        assertThat(rig.connection.lastFailure()).hasMessageContaining("request.timeout.ms");
        assertThat(peer.closed).isTrue();
    }

    @Test
    void throttlingPausesUsAndTimesNothingOut() {
        Rig rig = new Rig();
        Peer peer = rig.greet();
        rig.send("a", true);
        rig.send("b", true);
        peer.answer(Rig.answer(45_000));

        assertThat(rig.canSend()).isFalse();
        assertThat(rig.passToDeadline()).isEqualTo(45_000);
        assertThat(rig.canSend()).isTrue();
        assertThat(rig.passToDeadline()).isEqualTo(30_000);
    }

    @ParameterizedTest
    @CsvSource({"5, true", "6, false"})
    void belowProduceSixTheBrokerHasWaitedOutTheThrottleAlready(short version, boolean canSend) {
        Rig rig = new Rig();
        Peer peer = rig.greet();
        rig.send("a", new ProduceRequest(null, (short) 1, 0, List.of()), version, true);

        peer.answer(new ProduceResponse(List.of(), 45_000, List.of()));

        assertThat(rig.canSend()).isEqualTo(canSend);
    }

    @Test
    void aLoginIsNotRenewedWhileAThrottlingBrokerReadsNothing() {
        Rig rig = new Rig(PLAIN_LOGIN);
        Peer peer = rig.greet();
        admit(peer, 10_000);
        rig.send("a", true);
        peer.answer(Rig.answer(45_000));

        rig.pass(44_999);
        assertThat(peer.unanswered).isEmpty();
        rig.pass(1);
        admit(peer, 10_000);

        assertThat(rig.canSend()).isTrue();
    }

    @Test
    void onlyARequestThatWantedNoResponseHasItsResponseDropped() {
        Rig rig = new Rig();
        Peer peer = rig.greet();
        rig.send("a", false);
        rig.send("b", true);
        RequestHeader first = peer.unanswered.element();

        peer.answer(Rig.answer(0));
        peer.answer(Rig.answer(0));
        assertThat(rig.events).containsExactly("a written", "b written", "b answered");

        peer.unanswered.add(first);
        peer.answer(Rig.answer(0));
        assertThat(rig.connection.lastFailure()).hasMessageContaining("nothing asked for");
    }

    @Test
    void onlyABrokerThatAnswersAcksZeroIsWaitedForBeforeClosing() {
        Rig rig = new Rig();
        Peer peer = rig.greet();
        rig.send("a", false);
        rig.send("b", false);
        assertThat(rig.connection.mustDrainBeforeClose()).isFalse();

        peer.answer(Rig.answer(0));
        assertThat(rig.connection.mustDrainBeforeClose()).isTrue();

        peer.answer(Rig.answer(0));
        assertThat(rig.connection.mustDrainBeforeClose()).isFalse();
    }

    @Test
    void anAddressThatBrokeInUseIsTriedLast() {
        Rig rig = new Rig();
        rig.addressCount = 2;
        rig.greet().breakWith(new EOFException());
        rig.pass(100);

        assertThat(rig.dial().address.getAddress().getHostAddress()).isEqualTo("127.0.0.2");
    }

    @Test
    void aMalformedResponseCostsOnlyTheConnection() {
        Rig rig = new Rig();
        Peer peer = rig.greet();
        rig.send("a", true);
        peer.listener.onFrame(ByteBuffer.wrap(new byte[] {0, 0, 0, 1, 0}), rig.nowNanos);

        assertThat(rig.events).containsExactly("a written", "a in doubt", "failed");
        assertThat(rig.connection.lastFailure()).hasMessageContaining("malformed");
        rig.pass(100);
        rig.greet();
        assertThat(rig.canSend()).isTrue();
    }

    @Test
    void aHangUpAtTheFirstRequestIsBlamedOnSaslOnlyIfTheBrokerSaysSo() {
        Rig rig = new Rig();
        hangUpAtFirstRequest(rig, rig.greet());
        Peer second = rig.greet();
        second.answer(new SaslHandshakeResponse(ErrorCode.ILLEGAL_SASL_STATE, List.of()));
        assertThat(rig.canSend()).isTrue();

        hangUpAtFirstRequest(rig, second);
        for (int attempt = 0; attempt < 2; attempt++) {
            rig.greet().answer(new SaslHandshakeResponse(ErrorCode.UNSUPPORTED_SASL_MECHANISM, List.of("PLAIN")));
            assertThat(rig.connection.lastFailure()).hasMessageContainingAll("requires a SASL login", "[PLAIN]");
            assertThat(rig.connection.lastFailure().canHeal()).isFalse();
            rig.pass(1000);
        }
    }

    @Test
    void aSessionIsRenewedOnTheSameLinkOnceItsRequestsAreAnswered() {
        Rig rig = new Rig(PLAIN_LOGIN);
        Peer peer = rig.greet();
        admit(peer, 10_000);
        rig.send("a", true);

        assertThat(rig.passToDeadline()).isBetween(8_500L, 9_500L);
        assertThat(rig.connection.state()).isEqualTo(State.REAUTHENTICATING);
        assertThat(rig.canSend()).isFalse();
        assertThat(peer.unanswered).hasSize(1);
        peer.answer(Rig.answer(0));
        assertThat(rig.passToDeadline()).isZero();
        admit(peer, 10_000);
        assertThat(rig.events).containsExactly("ready", "a written", "a answered", "ready");
        assertThat(rig.canSend()).isTrue();
        assertThat(rig.peers).hasSize(1);
    }

    @Test
    void renewalsAreASecondApartAndDoNotKeepAnIdleConnectionOpen() {
        Rig rig = new Rig(PLAIN_LOGIN);
        Peer peer = rig.greet();
        int logins = 0;
        while (!peer.closed) {
            admit(peer, 200);
            logins++;
            while (!peer.closed && peer.unanswered.isEmpty()) rig.passToDeadline();
        }

        assertThat(logins).isBetween(500, 540);
    }

    private static void hangUpAtFirstRequest(Rig rig, Peer peer) {
        rig.send("first", true);
        peer.breakWith(new EOFException());
        assertThat(rig.connection.lastFailure().canHeal()).isTrue();
        rig.pass(1000);
    }

    private static void admit(Peer peer, long lifetimeMillis) {
        assertThat(peer.unanswered).extracting(RequestHeader::apiKey).containsExactly(ApiKey.SASL_HANDSHAKE);
        peer.answer(new SaslHandshakeResponse(ErrorCode.NONE, List.of("PLAIN")));
        peer.answer(new SaslAuthenticateResponse(ErrorCode.NONE, null, new byte[0], lifetimeMillis));
    }
}
