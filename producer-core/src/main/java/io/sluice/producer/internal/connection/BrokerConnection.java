package io.sluice.producer.internal.connection;

import io.sluice.producer.internal.config.Printable;
import io.sluice.producer.internal.connection.ConnectionFailure.Step;
import io.sluice.producer.internal.connection.InFlightRequests.InFlightRequest;
import io.sluice.producer.internal.network.Backoff;
import io.sluice.producer.internal.network.LinkListener;
import io.sluice.protocol.internal.message.MetadataResponse;
import io.sluice.protocol.internal.message.Request;
import io.sluice.protocol.internal.message.Response;
import io.sluice.protocol.internal.wire.ApiKey;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLEngine;
import org.jspecify.annotations.Nullable;

/**
 * The connection to one broker, across reconnects. {@link ConnectionSetup} makes it ready; it then carries requests until
 * it breaks or falls idle. It has no socket, thread or clock of its own. Sender thread only.
 */
public final class BrokerConnection implements LinkListener {
    /** Where a connection stands. */
    public enum State {
        /** No link; possibly backing off. */
        DISCONNECTED,
        /** DNS, TCP, TLS, ApiVersions, SASL and the check of the broker's identity. */
        CONNECTING,
        READY,
        /** Taking no requests until those in flight are answered and the SASL session is renewed. */
        REAUTHENTICATING,
        /** Taking no requests until the broker has shown that it is the node that metadata has now placed at this address. */
        IDENTIFYING
    }

    static final long NEVER = Long.MAX_VALUE;

    /** A broker hangs up on logins that come less than a second apart. */
    private static final long MIN_LOGIN_INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(1050);

    /** Shorter throttles are routine under a quota, and show only in the metrics. */
    private static final int LONG_THROTTLE_MILLIS = 100;

    /** A keep-alive that is this late was held up by a suspended process, and a NAT may have forgotten the link meanwhile. */
    private static final long KEEP_ALIVE_TOO_LATE_NANOS = TimeUnit.SECONDS.toNanos(30);

    private final Connector connector;
    private final String host;
    private final int port;
    private final ConnectionListener listener;
    private final ConnectionSetup setup;
    private final Backoff reconnectBackoff;
    private final ConnectionLog log = new ConnectionLog();

    private State state = State.DISCONNECTED;
    private @Nullable InFlightRequests requests;
    private @Nullable BrokerVersions versions;
    private @Nullable ConnectionFailure lastFailure;
    private boolean wakesAfterBackoff;
    private boolean hasSent;
    private boolean hasAnswered;
    private boolean hasAskedForMetadata;
    private long throttleEndNanos;
    private long idleDeadlineNanos;
    private long keepAliveNanos;
    private long renewalNanos;
    private long earliestLoginNanos;

    BrokerConnection(Connector connector, boolean bootstrap, String host, int port, ConnectionListener listener) {
        this.connector = connector;
        this.host = host;
        this.port = port;
        this.listener = listener;
        this.setup = new ConnectionSetup(this, connector, bootstrap);
        this.reconnectBackoff = connector.newReconnectBackoff();
    }

    public String host() {
        return host;
    }

    public int port() {
        return port;
    }

    public String address() {
        return (host.indexOf(':') < 0 ? host : "[" + host + "]") + ":" + port;
    }

    public State state() {
        return state;
    }

    public boolean isConnected() {
        return state != State.DISCONNECTED && state != State.CONNECTING;
    }

    public boolean isBackingOff(long nowNanos) {
        return state == State.DISCONNECTED && reconnectBackoff.isWaiting(nowNanos);
    }

    public boolean isThrottled(long nowNanos) {
        return nowNanos < throttleEndNanos;
    }

    /** Starts connecting, if disconnected. While backing off it only makes the backoff's end the next deadline. */
    public void connect(long nowNanos) {
        if (state != State.DISCONNECTED) return;
        wakesAfterBackoff = reconnectBackoff.isWaiting(nowNanos);
        if (wakesAfterBackoff) return;
        state = State.CONNECTING;
        setup.start(nowNanos);
    }

    /** Ready, known to lead to the expected broker, not throttled, below the in-flight limit, and with no earlier frame still unwritten. */
    public boolean canSend(long nowNanos) {
        return state == State.READY
                && !isThrottled(nowNanos)
                && nowNanos < renewalNanos
                && !requests().isWriting()
                && requests().size() < connector.maxInFlight
                && setup.identity().hasPassed();
    }

    /** Whether Metadata has been asked for on this link, so that the answer to a later request comes from a known cluster. */
    public boolean hasAskedForMetadata() {
        return hasAskedForMetadata;
    }

    /** Requests that are unanswered or, if they expect no answer, unwritten. Those of the setup do not count. */
    public int inFlight() {
        InFlightRequests current = requests; // a metrics gauge calls this from another thread
        return current != null && setup.isDone() ? current.size() : 0;
    }

    /**
     * Whether closing now could lose requests that count as written. If an answer to {@code acks=0} reaches a closed
     * socket, the operating system resets the connection and discards the requests that are still in its send buffer.
     */
    public boolean mustDrainBeforeClose() {
        return requests != null && requests.expectsUnwantedResponses();
    }

    /** Writes a request, in the newest version up to {@code version} that it can use. Allowed only when {@link #canSend}. */
    public <R extends Response> void send(
            Request<R> request, short version, boolean expectsResponse, ResponseHandler<R> handler, long nowNanos) {
        if (!canSend(nowNanos)) {
            throw new IllegalStateException("The connection to " + address() + " cannot take a request now");
        }
        hasSent = true;
        hasAskedForMetadata |= request.apiKey() == ApiKey.METADATA;
        requests().send(request, request.usableVersion(version), expectsResponse, handler, nowNanos);
        postponeIdleness(nowNanos);
    }

    /**
     * The highest version that both sides know. Allowed once the connection has been ready.
     *
     * @throws UnsupportedVersionFailure if there is none
     */
    public short version(ApiKey api) {
        return version(api, api.minVersion(), api.maxVersion());
    }

    /** As {@link #version(ApiKey)}, within the range that the caller can use. */
    public short version(ApiKey api, int min, int max) {
        return Objects.requireNonNull(versions, "never connected").require(api, min, max, this);
    }

    /** Whether it is ready, and the broker lists a version of this request that we know. */
    public boolean offers(ApiKey api) {
        return state == State.READY
                && versions != null
                && versions.highest(api, api.minVersion(), api.maxVersion()) >= 0;
    }

    /** The finalized level of a cluster feature such as {@code transaction.version}; 0 if the broker named none. */
    public short featureLevel(String feature) {
        return versions == null ? 0 : versions.response().finalizedLevel(feature);
    }

    /** The epoch of those levels; -1 if unknown. */
    public long featuresEpoch() {
        return versions == null ? -1 : versions.response().finalizedFeaturesEpoch();
    }

    /** What holds requests up: the last failure until it is connected again, and then a long throttle. Else null. */
    public @Nullable ConnectionFailure lastFailure() {
        return lastFailure;
    }

    /** When {@link #advance} next has work to do. */
    public long nextDeadlineNanos() {
        if (state == State.DISCONNECTED) return wakesAfterBackoff ? reconnectBackoff.endNanos() : NEVER;
        long deadline = Math.min(setup.deadlineNanos(), requests == null ? NEVER : requests.nextDeadlineNanos());
        if (!setup.isDone()) return deadline;
        if (throttleEndNanos > 0) deadline = Math.min(deadline, throttleEndNanos);
        if (state == State.READY) deadline = Math.min(deadline, renewalNanos);
        if (inFlight() > 0) return deadline;
        if (state == State.READY && !setup.identity().hasPassed()) return throttleEndNanos;
        return Math.min(
                deadline, state == State.READY ? Math.min(idleDeadlineNanos, keepAliveNanos) : earliestLoginNanos);
    }

    /** Acts on the passing of time. */
    public void advance(long nowNanos) {
        if (!reconnectBackoff.isWaiting(nowNanos)) wakesAfterBackoff = false;
        setup.advance(nowNanos);
        if (requests != null) announceWritten(requests, nowNanos);
        if (requests == null) return;
        if (nowNanos >= throttleEndNanos) throttleEndNanos = 0;
        if (state == State.READY && nowNanos >= renewalNanos) state = State.REAUTHENTICATING;
        InFlightRequest<?> overdue = requests.overdue(nowNanos);
        boolean quiet = setup.isDone() && inFlight() == 0;
        if (overdue != null) {
            String what = "no answer to " + overdue.request.apiKey();
            onError(Diagnosis.timeout(what, connector.requestTimeoutNanos, "request.timeout.ms"), nowNanos);
        } else if (quiet && nowNanos >= idleDeadlineNanos) {
            close("it was idle for connections.max.idle.ms", nowNanos);
        } else if (quiet && state == State.REAUTHENTICATING && nowNanos >= earliestLoginNanos) {
            setup.logIn(nowNanos);
        } else if (quiet
                && state == State.READY
                && !isThrottled(nowNanos)
                && !setup.identity().hasPassed()) {
            state = State.IDENTIFYING;
            setup.checkIdentity(nowNanos);
        } else if (quiet && state == State.READY && nowNanos >= keepAliveNanos) {
            keepAlive(nowNanos);
        }
    }

    /** Drops the link and fails its requests, in order. The broker is not at fault, so no backoff follows. */
    public void close(String reason, long nowNanos) {
        wakesAfterBackoff = false;
        if (state == State.DISCONNECTED) return;
        if (isConnected()) lastFailure = null;
        String message = "Closed the connection to " + address() + ": " + reason;
        disconnect(new ConnectionFailure(message, Step.REQUESTS, true, null), nowNanos);
    }

    @Override
    public void onConnected(long nowNanos) {
        setup.onConnected();
    }

    @Override
    public void onOpen(long nowNanos) {
        setup.onOpen(nowNanos);
    }

    @Override
    public void onWritten(long nowNanos) {
        requests().finishWriting();
        announceWritten(requests(), nowNanos);
    }

    @Override
    public void onFrame(ByteBuffer frame, long nowNanos) {
        announceWritten(requests(), nowNanos);
        if (requests == null) return; // a handler has closed the connection
        InFlightRequest<?> answered;
        try {
            answered = requests.receive(frame, nowNanos);
        } catch (RuntimeException e) { // a malformed response must cost only this connection, never the Sender
            onError(new IOException("its response is malformed: " + e.getMessage(), e), nowNanos);
            return;
        }
        if (answered == null) return;
        if (setup.isDone()) {
            if (rejectsCluster(answered, nowNanos)) return;
            onAnswered(answered, nowNanos);
        }
        answered.deliverResponse(nowNanos);
    }

    @Override
    public void onClosed(IOException cause, long nowNanos) {
        if (Diagnosis.isHangUp(cause)) {
            if (state == State.CONNECTING && setup.redialAfterHangUp(cause, nowNanos)) return;
            if (state == State.READY && hasSent && !hasAnswered) setup.suspectSasl();
        }
        onError(cause, nowNanos);
    }

    @Override
    public String toString() {
        return address() + " (" + state + ")";
    }

    int expectedNodeId() {
        return listener.expectedNodeId();
    }

    void openLink(InetSocketAddress address, @Nullable SSLEngine tls, @Nullable String clientId) {
        requests = new InFlightRequests(
                connector.network.open(address, tls, this), clientId, connector.requestTimeoutNanos);
    }

    /** Drops a link that never became ready, so no handler is waiting on it. */
    void abandonLink() {
        if (requests != null) requests.closeLink();
        requests = null;
    }

    InFlightRequests requests() {
        return Objects.requireNonNull(requests, "there is no link");
    }

    /** Ends the setup, or a later login. The SASL session must be renewed at {@code renewAtNanos}. */
    void becomeReady(BrokerVersions agreed, long renewAtNanos, long nowNanos) {
        if (state == State.CONNECTING) postponeIdleness(nowNanos);
        keepAliveNanos = nowNanos + connector.keepAliveNanos;
        state = State.READY;
        versions = agreed;
        renewalNanos = renewAtNanos;
        earliestLoginNanos = nowNanos + MIN_LOGIN_INTERVAL_NANOS;
        lastFailure = null;
        reconnectBackoff.reset();
        listener.onReady(nowNanos);
    }

    void fail(ConnectionFailure failure, long nowNanos) {
        log.failed(failure, failure.step() == Step.REQUESTS && inFlight() == 0, nowNanos);
        lastFailure = failure;
        reconnectBackoff.start(nowNanos);
        disconnect(failure, nowNanos);
        listener.onFailed(failure, nowNanos);
    }

    /** Fails the connection if the answer is another cluster's metadata, so that no handler ever sees that. */
    private boolean rejectsCluster(InFlightRequest<?> answered, long nowNanos) {
        WrongBrokerException mismatch = answered.response() instanceof MetadataResponse metadata
                ? setup.identity().noteCluster(metadata)
                : null;
        if (mismatch == null) return false;
        ConnectionFailure failure = Diagnosis.of(address(), Step.VERSIONS, mismatch, true);
        fail(failure, nowNanos);
        answered.handler.onFailure(failure, true, nowNanos);
        return true;
    }

    private void onError(IOException cause, long nowNanos) {
        if (setup.isDone()) {
            fail(Diagnosis.of(address(), Step.REQUESTS, cause, true), nowNanos);
        } else {
            setup.fail(cause, nowNanos);
        }
    }

    /** Our own state is settled first, because the handlers may look at it or connect again. */
    private void disconnect(ConnectionFailure cause, long nowNanos) {
        InFlightRequests ended = requests;
        if (isConnected()) listener.onClosed(nowNanos);
        state = State.DISCONNECTED;
        requests = null;
        hasSent = false;
        hasAnswered = false;
        hasAskedForMetadata = false;
        throttleEndNanos = 0;
        setup.cancel();
        if (ended == null) return;
        ended.closeLink();
        announceWritten(ended, nowNanos);
        ended.failAll(cause, nowNanos);
    }

    private void announceWritten(InFlightRequests from, long nowNanos) {
        for (InFlightRequest<?> request = from.pollWritten(); request != null; request = from.pollWritten()) {
            if (!request.expectsResponse) {
                postponeIdleness(nowNanos);
                listener.onCompleted(request.bytesOut, 0, nowNanos - request.sentNanos, 0, nowNanos);
            }
            request.handler.onWritten(nowNanos);
        }
    }

    private void onAnswered(InFlightRequest<?> request, long nowNanos) {
        hasAnswered = true;
        setup.onRequestAnswered();
        connector.hasWorked = true;
        lastFailure = null;
        log.answered(this);
        int throttleMillis = request.throttleMillis();
        if (throttleMillis > 0) throttle(throttleMillis, request.leavesThrottlingToClient(), nowNanos);
        if (request.request.apiKey() != ApiKey.API_VERSIONS) postponeIdleness(Math.max(nowNanos, throttleEndNanos));
        listener.onCompleted(request.bytesOut, request.bytesIn, nowNanos - request.sentNanos, throttleMillis, nowNanos);
    }

    private void throttle(int millis, boolean pause, long nowNanos) {
        long throttleNanos = TimeUnit.MILLISECONDS.toNanos(millis);
        requests().extendDeadlines(throttleNanos);
        if (pause) {
            throttleEndNanos = Math.max(throttleEndNanos, nowNanos + throttleNanos);
            earliestLoginNanos = Math.max(earliestLoginNanos, throttleEndNanos);
        }
        if (millis >= LONG_THROTTLE_MILLIS) {
            String message = "The broker at " + Printable.of(address()) + " throttled this producer for " + millis
                    + " ms. Send less, or raise the quota of this user or client.id";
            lastFailure = new ConnectionFailure(message, Step.REQUESTS, true, null);
            log.throttled(message, nowNanos);
        }
    }

    /**
     * A NAT or a load balancer forgets a quiet connection without telling either end, and the next request then waits for all
     * of {@code request.timeout.ms}. Apache's client happens to prevent that on one connection, by asking for metadata every
     * {@code metadata.max.age.ms}. We send something on every connection that often, until it is closed as idle.
     */
    private void keepAlive(long nowNanos) {
        if (nowNanos - keepAliveNanos >= KEEP_ALIVE_TOO_LATE_NANOS) {
            close("it was silent for longer than metadata.max.age.ms", nowNanos);
        } else {
            keepAliveNanos = nowNanos + connector.keepAliveNanos;
            setup.keepAlive(nowNanos);
        }
    }

    private void postponeIdleness(long fromNanos) {
        idleDeadlineNanos = fromNanos + connector.maxIdleNanos;
        keepAliveNanos = fromNanos + connector.keepAliveNanos;
    }
}
