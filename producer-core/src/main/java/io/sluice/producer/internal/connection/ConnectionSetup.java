package io.sluice.producer.internal.connection;

import static io.sluice.producer.internal.connection.BrokerConnection.NEVER;
import static io.sluice.protocol.internal.message.ApiVersionsRequest.FIRST_VERSION_WITH_NODE_CHECK;

import io.sluice.producer.internal.config.ConnectionSettings;
import io.sluice.producer.internal.config.Printable;
import io.sluice.producer.internal.config.Release;
import io.sluice.producer.internal.connection.ConnectionFailure.Step;
import io.sluice.producer.internal.connection.Connector.Endpoint;
import io.sluice.producer.internal.network.Backoff;
import io.sluice.producer.internal.security.Tls;
import io.sluice.protocol.internal.message.ApiVersionsRequest;
import io.sluice.protocol.internal.message.ApiVersionsResponse;
import io.sluice.protocol.internal.message.ApiVersionsResponse.ApiVersion;
import io.sluice.protocol.internal.message.Request;
import io.sluice.protocol.internal.message.Response;
import io.sluice.protocol.internal.message.SaslHandshakeRequest;
import io.sluice.protocol.internal.message.SaslHandshakeResponse;
import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.function.ObjLongConsumer;
import javax.net.ssl.SSLEngine;
import org.jspecify.annotations.Nullable;

/**
 * Makes a {@link BrokerConnection} ready: DNS, and then for each address in turn TCP, TLS, ApiVersions, SASL and the
 * check of the broker's identity.
 *
 * <p>A broker meets the wrong {@code security.protocol} by hanging up, which is also what it does when it restarts. So
 * after a hang-up one harmless request tells the two apart, and records fail at once only when the mistake is certain.
 */
final class ConnectionSetup {
    static final ApiVersionsRequest API_VERSIONS = new ApiVersionsRequest("sluice", Release.VERSION);
    private static final short NEWEST_API_VERSIONS = ApiKey.API_VERSIONS.maxVersion();
    private static final short FIRST_API_VERSIONS_WITH_FEATURES = 3;
    private static final short FIRST_METADATA_WITH_AUTO_CREATE_FLAG = 4;
    private static final int MAX_FRUITLESS_SASL_QUERIES = 2;

    private final BrokerConnection connection;
    private final Connector connector;
    private final boolean bootstrap;

    /** The time allowed for one step. It grows after each failure, as a backoff does. */
    private final Backoff timeLimit;

    private final Queue<Endpoint> untried = new ArrayDeque<>();
    private Step step = Step.DNS;
    private @Nullable Endpoint endpoint;
    private @Nullable BrokerVersions versions;
    private @Nullable SaslLogin login;
    private IdentityCheck identity;
    private long limitNanos;

    /** When the SASL session of this link must be renewed. */
    private long renewalNanos = NEVER;

    /** The deadline for dialling and for work on helper threads. Requests have deadlines of their own. */
    private long deadlineNanos = NEVER;

    /** Counts the links, so that a helper thread's result for an earlier one is ignored. */
    private int generation;

    /** Set while we dial in plaintext a port that hung up on TLS. */
    private @Nullable IOException tlsHangUp;

    private short apiVersionsVersion;
    private short answeredVersion;
    private boolean fallsBackToOldest;
    private boolean suspectsSasl;

    /** How often the broker has said that it wants no login, since it last answered a request or was unreachable. */
    private int fruitlessSaslQueries;

    ConnectionSetup(BrokerConnection connection, Connector connector, boolean bootstrap) {
        this.connection = connection;
        this.connector = connector;
        this.bootstrap = bootstrap;
        this.timeLimit = connector.newSetupTimeLimit();
        this.identity = new IdentityCheck(this, connection, connector);
    }

    boolean isDone() {
        return step == Step.REQUESTS;
    }

    long deadlineNanos() {
        return deadlineNanos;
    }

    void advance(long nowNanos) {
        if (nowNanos < deadlineNanos) return;
        String what = step == Step.DNS ? "no answer from DNS" : "not done";
        fail(
                Diagnosis.timeout(what, limitNanos, ConnectionSettings.SOCKET_CONNECTION_SETUP_TIMEOUT_MS.name()),
                nowNanos);
    }

    void start(long nowNanos) {
        step = Step.DNS;
        tlsHangUp = null;
        untried.clear();
        limitNanos = timeLimit.nextDelayNanos();
        offload(() -> connector.resolve(connection.host(), connection.port(), bootstrap), this::onResolved, nowNanos);
    }

    /** Gives up whatever is under way. */
    void cancel() {
        generation++;
        deadlineNanos = NEVER;
        if (login != null) connector.offload.runAndForget(login::dispose);
        login = null;
    }

    private void onResolved(List<Endpoint> endpoints, long nowNanos) {
        untried.addAll(endpoints);
        // The address that we used last may be what broke the connection, so the others get their turn first.
        if (endpoints.contains(endpoint)) {
            for (int i = endpoints.indexOf(endpoint); i >= 0; i--) untried.add(untried.remove());
        }
        tryNextAddress(nowNanos);
    }

    private void tryNextAddress(long nowNanos) {
        endpoint = untried.remove();
        tlsHangUp = null;
        apiVersionsVersion = NEWEST_API_VERSIONS;
        dial(connector.tls, nowNanos);
    }

    private void dial(@Nullable Tls tls, long nowNanos) {
        cancel();
        connection.abandonLink();
        versions = null;
        identity = new IdentityCheck(this, connection, connector);
        renewalNanos = NEVER;
        step = tlsHangUp == null ? Step.TCP : Step.TLS;
        Endpoint target = Objects.requireNonNull(endpoint);
        if (tls == null) {
            open(null, nowNanos);
        } else {
            offload(() -> tls.newEngine(target.host(), connection.port()), this::open, nowNanos);
        }
    }

    private void open(@Nullable SSLEngine engine, long nowNanos) {
        deadlineNanos = nowNanos + limitNanos;
        // The user asked for TLS, so the plaintext request that explains a hang-up must not even carry the client id.
        String clientId = tlsHangUp == null ? connector.clientId : null;
        connection.openLink(Objects.requireNonNull(endpoint).address(), engine, clientId);
    }

    void onConnected() {
        if (connector.tls != null) step = Step.TLS;
    }

    void onOpen(long nowNanos) {
        deadlineNanos = NEVER;
        if (tlsHangUp == null) {
            step = Step.VERSIONS;
            int newest = connector.offersNodeCheck ? NEWEST_API_VERSIONS : FIRST_VERSION_WITH_NODE_CHECK - 1;
            askVersions((short) Math.min(apiVersionsVersion, newest), nowNanos);
        } else {
            FinalRefusal verdict = new FinalRefusal(
                    Step.TLS,
                    "this port speaks plaintext, not TLS. Use a TLS listener's port, or set security.protocol to PLAINTEXT or SASL_PLAINTEXT");
            ask(new ApiVersionsRequest("", ""), (short) 0, (answer, now) -> fail(verdict, now), nowNanos);
        }
    }

    /** Dials the same address again in another way, if that might get past a hang-up or explain it. */
    boolean redialAfterHangUp(IOException cause, long nowNanos) {
        if (step == Step.TLS && tlsHangUp == null) {
            tlsHangUp = cause;
            dial(null, nowNanos);
            return true;
        }
        if (step == Step.VERSIONS && versions == null && apiVersionsVersion == NEWEST_API_VERSIONS) {
            // Event Hubs resets the connection on a version that is too new. A restart looks the same, so the lower
            // version is for this link only, and the one that loses the cluster's features is the second choice.
            apiVersionsVersion = fallsBackToOldest ? 0 : FIRST_API_VERSIONS_WITH_FEATURES;
            fallsBackToOldest = !fallsBackToOldest;
            dial(connector.tls, nowNanos);
            return true;
        }
        return false;
    }

    private void askVersions(short version, long nowNanos) {
        // Before a SASL login Kafka accepts whatever ids the request names, so there the check has to come later.
        boolean checks = version >= FIRST_VERSION_WITH_NODE_CHECK && connector.sasl == null;
        ApiVersionsRequest request = checks ? identity.addressedRequest() : API_VERSIONS;
        ask(request, version, (answer, now) -> onVersions(request, answer, version, now), nowNanos);
    }

    private void onVersions(ApiVersionsRequest request, ApiVersionsResponse answer, short asked, long nowNanos) {
        if (!identity.acceptsAnswer(request, answer, nowNanos)) return;
        ErrorCode error = answer.errorCode();
        if (error == ErrorCode.NONE) {
            fallsBackToOldest = apiVersionsVersion == 0;
            answeredVersion = asked;
            onAgreed(new BrokerVersions(answer), nowNanos);
        } else if (error != ErrorCode.UNSUPPORTED_VERSION) {
            fail(new IOException("it answered " + error), nowNanos);
        } else if (asked == 0) {
            fail(new FinalRefusal(Step.VERSIONS, "it accepts no version of ApiVersions that we know"), nowNanos);
        } else {
            ApiVersion hint = answer.versionsOf(ApiKey.API_VERSIONS); // brokers before 2.4 give none
            askVersions((short) (hint == null ? 0 : Math.max(0, Math.min(hint.maxVersion(), asked - 1))), nowNanos);
        }
    }

    private void onAgreed(BrokerVersions agreed, long nowNanos) {
        versions = agreed;
        identity.onVersions(agreed);
        connector.offersNodeCheck = agreed.offersNodeCheck();
        short metadataVersion = agreed.highest(ApiKey.METADATA, 0, Short.MAX_VALUE);
        short handshakeVersion = agreed.highest(ApiKey.SASL_HANDSHAKE, 1, 1);
        if (metadataVersion == BrokerVersions.NONE) {
            // Not a final refusal, because the other addresses of a bootstrap list may well serve.
            String why =
                    "this port serves no Metadata version that we know. It is probably a KRaft controller's: use a broker's port";
            fail(new IOException(why), nowNanos);
        } else if (metadataVersion < FIRST_METADATA_WITH_AUTO_CREATE_FLAG && !connector.allowsAutoCreation) {
            String why = "allow.auto.create.topics=false needs Metadata version 4, and it stops at " + metadataVersion;
            fail(new FinalRefusal(Step.VERSIONS, why), nowNanos);
        } else if (connector.sasl != null) {
            logIn(nowNanos);
        } else if (suspectsSasl && handshakeVersion != BrokerVersions.NONE) {
            step = Step.SASL;
            ask(new SaslHandshakeRequest("NONE"), handshakeVersion, this::onSaslQueryAnswered, nowNanos);
        } else {
            checkIdentity(nowNanos);
        }
    }

    /** The broker hung up on the first request, so the next link asks whether it wants a login. */
    void suspectSasl() {
        suspectsSasl = fruitlessSaslQueries < MAX_FRUITLESS_SASL_QUERIES;
    }

    void onRequestAnswered() {
        fruitlessSaslQueries = 0;
    }

    /** Asked for a mechanism that does not exist, a SASL listener lists its own; any other says it expects no login. */
    private void onSaslQueryAnswered(SaslHandshakeResponse answer, long nowNanos) {
        if (answer.errorCode() != ErrorCode.UNSUPPORTED_SASL_MECHANISM
                || answer.mechanisms().isEmpty()) {
            fruitlessSaslQueries++;
            checkIdentity(nowNanos);
            return;
        }
        String why =
                "this port requires a SASL login, and none is configured. Set security.protocol=%s, and sasl.mechanism to one of %s"
                        .formatted(
                                connector.tls != null ? "SASL_SSL" : "SASL_PLAINTEXT",
                                Printable.of(answer.mechanisms()));
        fail(new FinalRefusal(Step.SASL, why), nowNanos);
    }

    /** Logs in on a new link, or again on one whose session is about to end (KIP-368). */
    void logIn(long nowNanos) {
        step = Step.SASL;
        login = new SaslLogin(
                this,
                Objects.requireNonNull(connector.sasl),
                connector.mechanismName,
                Objects.requireNonNull(endpoint).host(),
                Objects.requireNonNull(versions));
        login.start(nowNanos);
    }

    /** The session lasts {@code lifetimeMillis} from no earlier than {@code startNanos}; for ever if that is 0. */
    void onLoggedIn(long startNanos, long lifetimeMillis, long nowNanos) {
        login = null;
        connector.hasWorked = true;
        renewalNanos = lifetimeMillis > 0 ? startNanos + connector.usablePartNanos(lifetimeMillis) : NEVER;
        checkIdentity(nowNanos);
    }

    /** Sends a request that costs the broker nothing and needs no permission, in a version that it has answered before. */
    void keepAlive(long nowNanos) {
        ask(API_VERSIONS, answeredVersion, (answer, answeredNanos) -> {}, nowNanos);
    }

    /** What the broker on the present link has shown of who it is. */
    IdentityCheck identity() {
        return identity;
    }

    /** The last step of the setup. A link that is ready goes through it again when it is expected to be another node's. */
    void checkIdentity(long nowNanos) {
        step = Step.VERSIONS;
        identity.run(nowNanos);
    }

    void finish(long nowNanos) {
        step = Step.REQUESTS;
        suspectsSasl = false;
        untried.clear();
        timeLimit.reset();
        connection.becomeReady(Objects.requireNonNull(versions), renewalNanos, nowNanos);
    }

    /** Moves on to the next address, or fails the connection. */
    void fail(Throwable cause, long nowNanos) {
        boolean refused = cause instanceof FinalRefusal;
        suspectsSasl &= refused;
        fruitlessSaslQueries = 0;
        // If the plaintext attempt failed too, it explains nothing, and the user should hear of the TLS hang-up.
        Throwable blamed = tlsHangUp != null && !refused ? tlsHangUp : cause;
        ConnectionFailure failure = Diagnosis.of(connection.address(), step, blamed, connector.hasWorked);
        if (failure.canHeal() && !untried.isEmpty()) {
            tryNextAddress(nowNanos);
        } else {
            timeLimit.start(nowNanos);
            connection.fail(failure, nowNanos);
        }
    }

    /** Sends a request, and goes on with its response. If none comes, the connection calls {@link #fail}. */
    <R extends Response> void ask(Request<R> request, short version, ObjLongConsumer<R> then, long nowNanos) {
        ResponseHandler<R> handler = new ResponseHandler<>() {
            @Override
            public void onResponse(R response, long answeredNanos) {
                then.accept(response, answeredNanos);
            }

            @Override
            public void onFailure(ConnectionFailure cause, boolean anyByteSent, long failedNanos) {}
        };
        connection.requests().send(request, version, true, handler, nowNanos);
    }

    /** Runs blocking work on a helper thread, within the time limit, and goes on with its result. */
    <T> void offload(Callable<T> work, ObjLongConsumer<T> then, long nowNanos) {
        int startedIn = generation;
        deadlineNanos = nowNanos + limitNanos;
        connector.offload.run(
                work,
                (result, now) -> {
                    if (generation != startedIn) return;
                    deadlineNanos = NEVER;
                    then.accept(result, now);
                },
                (cause, now) -> {
                    if (generation == startedIn) fail(cause, now);
                });
    }
}
