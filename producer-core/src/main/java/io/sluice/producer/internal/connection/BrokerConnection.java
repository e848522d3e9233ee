package io.sluice.producer.internal.connection;

import static io.sluice.producer.internal.connection.Deadlines.NEVER;

import io.sluice.producer.internal.connection.ConnectionFailure.Step;
import io.sluice.producer.internal.network.Offload;
import io.sluice.protocol.internal.message.Request;
import io.sluice.protocol.internal.message.Response;
import io.sluice.protocol.internal.wire.ApiKey;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * The connection to one broker, across all its losses and returns. It finds the broker's addresses, starts a {@link
 * LinkSession} on each in turn until one is ready, and backs off when none is. It has no socket, thread or clock of its
 * own. Sender thread only.
 */
public final class BrokerConnection {
    /** Where a connection stands. */
    public enum State {
        /** No link; possibly backing off. */
        DISCONNECTED,
        RESOLVING,
        /** TCP, then TLS. */
        CONNECTING,
        /** ApiVersions. */
        NEGOTIATING,
        AUTHENTICATING,
        READY,
        /** Taking no requests until those in flight are answered and the SASL session is renewed. */
        REAUTHENTICATING
    }

    private final Connector connector;
    private final int nodeId;
    private final String host;
    private final int port;
    private final ConnectionListener listener;
    private final ConnectionLog log = new ConnectionLog();
    private final LinkSession.Owner sessionEvents = new SessionEvents();
    private final Queue<Endpoint> untried = new ArrayDeque<>();

    private @Nullable Lookup lookup;
    private @Nullable LinkSession session;
    private @Nullable BrokerVersions versions;
    private @Nullable ConnectionFailure lastFailure;
    private boolean opened;
    private int failedRounds;
    private long backoffEndNanos;
    private boolean wakesAfterBackoff;
    private boolean suspectsSasl;

    BrokerConnection(Connector connector, int nodeId, String host, int port, ConnectionListener listener) {
        this.connector = connector;
        this.nodeId = nodeId;
        this.host = host;
        this.port = port;
        this.listener = listener;
    }

    /** Negative for an address of the bootstrap list. */
    public int nodeId() {
        return nodeId;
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
        if (session != null) return session.state();
        return lookup != null ? State.RESOLVING : State.DISCONNECTED;
    }

    public boolean isBackingOff(long nowNanos) {
        return state() == State.DISCONNECTED && nowNanos < backoffEndNanos;
    }

    /** Starts connecting, if disconnected. While backing off it only makes the backoff's end the next deadline. */
    public void connect(long nowNanos) {
        if (state() != State.DISCONNECTED) return;
        wakesAfterBackoff = nowNanos < backoffEndNanos;
        if (wakesAfterBackoff) return;
        Lookup started = new Lookup(nowNanos);
        lookup = started;
        connector.lookUp(host, port, nodeId < 0, started);
    }

    /** Ready, not throttled, below the in-flight limit, and with no earlier frame still unwritten. */
    public boolean canSend(long nowNanos) {
        return session != null && session.canSend(nowNanos);
    }

    /** Requests that are unanswered or, if they expect no answer, unwritten. */
    public int inFlight() {
        return session == null ? 0 : session.inFlight();
    }

    /** Writes a request. Allowed only when {@link #canSend}. */
    public <R extends Response> void send(
            Request<R> request, short version, boolean expectsResponse, ResponseHandler<R> exchange, long nowNanos) {
        if (session == null || !session.canSend(nowNanos)) {
            throw new IllegalStateException("The connection to " + address() + " cannot take a request now");
        }
        session.send(request, version, expectsResponse, exchange, nowNanos);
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
        return Objects.requireNonNull(versions, "never connected").highestShared(api, min, max, this);
    }

    /** The finalized level of a cluster feature such as {@code transaction.version}; 0 if the broker named none. */
    public short featureLevel(String feature) {
        return versions == null ? 0 : versions.featureLevel(feature);
    }

    /** The epoch of those levels; -1 if unknown. */
    public long featuresEpoch() {
        return versions == null ? -1 : versions.featuresEpoch();
    }

    /** What went wrong last, or null if the connection has been ready since. */
    public @Nullable ConnectionFailure lastFailure() {
        return lastFailure;
    }

    /** When {@link #advance} next has work to do. */
    public long nextDeadlineNanos() {
        if (session != null) return session.nextDeadlineNanos();
        if (lookup != null) return lookup.deadlineNanos;
        return wakesAfterBackoff ? backoffEndNanos : NEVER;
    }

    /** Acts on the passing of time. */
    public void advance(long nowNanos) {
        if (session != null) {
            session.advance(nowNanos);
        } else if (lookup != null) {
            lookup.advance(nowNanos);
        } else if (nowNanos >= backoffEndNanos) {
            wakesAfterBackoff = false;
        }
    }

    /** Drops the link and fails its exchanges, in order. That is no failure of the broker: no backoff follows. */
    public void close(String reason, long nowNanos) {
        lookup = null;
        wakesAfterBackoff = false;
        untried.clear();
        endSession(
                new ConnectionFailure(
                        "Closed the connection to " + address() + ": " + reason, Step.REQUESTS, true, null),
                nowNanos);
    }

    @Override
    public String toString() {
        return address() + " (" + state() + ")";
    }

    private void tryNextAddress(long nowNanos) {
        LinkSession started = new LinkSession(connector, untried.remove(), suspectsSasl, sessionEvents);
        session = started;
        started.start(connector.setupTimeoutNanos(failedRounds), nowNanos);
    }

    private void fail(ConnectionFailure failure, long nowNanos) {
        log.failed(failure, failure.step() == Step.REQUESTS && inFlight() == 0);
        lookup = null;
        untried.clear();
        lastFailure = failure;
        backoffEndNanos = Deadlines.after(nowNanos, connector.reconnectBackoffNanos(failedRounds));
        if (failedRounds < Integer.MAX_VALUE) failedRounds++;
        endSession(failure, nowNanos);
        listener.onFailed(this, failure, nowNanos);
    }

    /** Our own state is settled first, because the exchanges' callbacks may look at it or connect again. */
    private void endSession(ConnectionFailure cause, long nowNanos) {
        LinkSession ended = session;
        if (ended == null) return;
        session = null;
        if (opened) listener.onClosed(this);
        opened = false;
        ended.close(cause, nowNanos);
    }

    /** One DNS lookup. Its answer counts only while it is the current one. */
    private final class Lookup implements Offload.Callback<List<Endpoint>> {
        private final long limitNanos = connector.setupTimeoutNanos(failedRounds);
        private final long deadlineNanos;

        Lookup(long nowNanos) {
            deadlineNanos = Deadlines.after(nowNanos, limitNanos);
        }

        void advance(long nowNanos) {
            if (nowNanos < deadlineNanos) return;
            onFailure(Deadlines.missed("no answer from DNS", limitNanos, Connector.SETUP_TIMEOUT_SETTING), nowNanos);
        }

        @Override
        public void onResult(List<Endpoint> endpoints, long nowNanos) {
            if (lookup != this) return;
            lookup = null;
            untried.addAll(endpoints);
            tryNextAddress(nowNanos);
        }

        @Override
        public void onFailure(Throwable cause, long nowNanos) {
            if (lookup == this) fail(Diagnosis.of(address(), Step.DNS, cause), nowNanos);
        }
    }

    private final class SessionEvents implements LinkSession.Owner {
        @Override
        public void onReady(BrokerVersions agreed, long nowNanos) {
            versions = agreed;
            untried.clear();
            lastFailure = null;
            failedRounds = 0;
            suspectsSasl = false;
            if (!opened) listener.onOpened(BrokerConnection.this);
            opened = true;
            listener.onReady(BrokerConnection.this, nowNanos);
        }

        @Override
        public void onBroken(Step step, Throwable cause, boolean mayNeedSasl, long nowNanos) {
            suspectsSasl = mayNeedSasl;
            ConnectionFailure failure = Diagnosis.of(address(), step, cause);
            if (failure.canHeal() && !untried.isEmpty()) {
                endSession(failure, nowNanos);
                tryNextAddress(nowNanos);
            } else {
                fail(failure, nowNanos);
            }
        }

        @Override
        public void onIdle(long nowNanos) {
            close("it was idle for connections.max.idle.ms", nowNanos);
        }

        @Override
        public void onExchange(ApiKey api, int bytesOut, int bytesIn, long latencyNanos) {
            if (bytesIn > 0) log.answered(BrokerConnection.this);
            listener.onExchange(BrokerConnection.this, api, bytesOut, bytesIn, latencyNanos);
        }

        @Override
        public void onThrottled(int throttleMillis) {
            listener.onThrottled(BrokerConnection.this, throttleMillis);
        }
    }
}
