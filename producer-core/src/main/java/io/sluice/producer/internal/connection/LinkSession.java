package io.sluice.producer.internal.connection;

import static io.sluice.producer.internal.connection.Deadlines.NEVER;

import io.sluice.producer.internal.connection.BrokerConnection.State;
import io.sluice.producer.internal.connection.ConnectionFailure.Step;
import io.sluice.producer.internal.network.Link;
import io.sluice.producer.internal.network.LinkListener;
import io.sluice.producer.internal.network.Offload;
import io.sluice.protocol.internal.message.Request;
import io.sluice.protocol.internal.message.Response;
import io.sluice.protocol.internal.wire.ApiKey;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.function.ObjLongConsumer;
import javax.net.ssl.SSLEngine;
import org.jspecify.annotations.Nullable;

/**
 * The life of one link to one address: TCP, TLS, versions, SASL, then requests until it breaks or falls idle. Once it
 * is closed, late news from helper threads is ignored.
 */
final class LinkSession implements LinkListener, InFlightRequests.Observer, Dialogue {
    /** After {@link #onBroken} or {@link #onIdle} the owner closes the session. */
    interface Owner {
        void onReady(BrokerVersions versions, long nowNanos);

        /** With {@code mayNeedSasl}, the next session should ask whether the listener wants a login. */
        void onBroken(Step step, Throwable cause, boolean mayNeedSasl, long nowNanos);

        void onIdle(long nowNanos);

        void onExchange(ApiKey api, int bytesOut, int bytesIn, long latencyNanos);

        void onThrottled(int throttleMillis);
    }

    private enum Phase {
        DIALLING(State.CONNECTING, Step.TCP),
        SECURING(State.CONNECTING, Step.TLS),
        /** The peer hung up on our TLS hello. Would it answer in plaintext? */
        PROBING_PLAINTEXT(State.CONNECTING, Step.TLS),
        NEGOTIATING(State.NEGOTIATING, Step.VERSIONS),
        /** The last session was hung up on at its first request. Does the listener want a login? */
        PROBING_SASL(State.NEGOTIATING, Step.SASL),
        LOGGING_IN(State.AUTHENTICATING, Step.SASL),
        READY(State.READY, Step.REQUESTS),
        DRAINING(State.REAUTHENTICATING, Step.REQUESTS),
        LOGGING_IN_AGAIN(State.REAUTHENTICATING, Step.SASL),
        CLOSED(State.DISCONNECTED, Step.REQUESTS);

        final State state;
        final Step step;

        Phase(State state, Step step) {
            this.state = state;
            this.step = step;
        }
    }

    /** A broker hangs up on logins that come less than a second apart. */
    private static final long MIN_LOGIN_INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(1050);

    private final Connector connector;
    private final Endpoint endpoint;
    private final boolean suspectsSasl;
    private final Owner owner;

    private Phase phase = Phase.DIALLING;
    private @Nullable Link link;
    private @Nullable InFlightRequests conversation;
    private @Nullable BrokerVersions versions;
    private @Nullable SaslLogin login;
    private @Nullable Throwable tlsHangUp;
    private long setupLimitNanos;

    /** For dialling and for work on helper threads. Requests have their own. */
    private long setupDeadlineNanos = NEVER;

    private long throttleEndNanos;
    private long idleDeadlineNanos = NEVER;
    private long renewalNanos = NEVER;
    private long earliestLoginNanos;
    private boolean used;
    private boolean answered;

    LinkSession(Connector connector, Endpoint endpoint, boolean suspectsSasl, Owner owner) {
        this.connector = connector;
        this.endpoint = endpoint;
        this.suspectsSasl = suspectsSasl;
        this.owner = owner;
    }

    void start(long limitNanos, long nowNanos) {
        setupLimitNanos = limitNanos;
        if (connector.usesTls()) {
            offload(() -> connector.newTlsEngine(endpoint), this::dial, nowNanos);
        } else {
            dial(null, nowNanos);
        }
    }

    private void dial(@Nullable SSLEngine tls, long nowNanos) {
        setupDeadlineNanos = Deadlines.after(nowNanos, setupLimitNanos);
        link = connector.network().open(endpoint.address(), tls, this);
    }

    State state() {
        return phase.state;
    }

    int inFlight() {
        return conversation != null && phase.step == Step.REQUESTS ? conversation.inFlight() : 0;
    }

    boolean canSend(long nowNanos) {
        return phase == Phase.READY
                && nowNanos >= throttleEndNanos
                && nowNanos < renewalNanos
                && !conversation().isWriting()
                && conversation().inFlight() < connector.maxInFlight();
    }

    <R extends Response> void send(
            Request<R> request, short version, boolean expectsResponse, ResponseHandler<R> exchange, long nowNanos) {
        used = true;
        conversation().send(request, version, expectsResponse, exchange, nowNanos);
        postponeIdleness(nowNanos);
    }

    long nextDeadlineNanos() {
        if (conversation == null) return setupDeadlineNanos;
        long deadline = Math.min(setupDeadlineNanos, conversation.nextDeadlineNanos());
        if (throttleEndNanos > 0) deadline = Math.min(deadline, throttleEndNanos);
        if (phase == Phase.READY) deadline = Math.min(deadline, renewalNanos);
        if (conversation.inFlight() > 0) return deadline;
        if (phase == Phase.READY) return Math.min(deadline, idleDeadlineNanos);
        return phase == Phase.DRAINING ? Math.min(deadline, earliestLoginNanos) : deadline;
    }

    void advance(long nowNanos) {
        if (nowNanos >= setupDeadlineNanos) {
            fail(Deadlines.missed("not done", setupLimitNanos, Connector.SETUP_TIMEOUT_SETTING), nowNanos);
            return;
        }
        InFlightRequests calls = conversation;
        if (calls == null) return;
        calls.announceWritten(nowNanos);
        if (nowNanos >= throttleEndNanos) throttleEndNanos = 0;
        if (phase == Phase.READY && nowNanos >= renewalNanos) phase = Phase.DRAINING;
        InFlightRequests.Call<?> overdue = calls.overdue(nowNanos);
        boolean quiet = calls.inFlight() == 0;
        if (overdue != null) {
            String what = "no answer to " + overdue.request.apiKey();
            fail(Deadlines.missed(what, connector.requestTimeoutNanos(), "request.timeout.ms"), nowNanos);
        } else if (quiet && phase != Phase.CLOSED && phase.step == Step.REQUESTS && nowNanos >= idleDeadlineNanos) {
            owner.onIdle(nowNanos);
        } else if (quiet && phase == Phase.DRAINING && nowNanos >= earliestLoginNanos) {
            logIn(Phase.LOGGING_IN_AGAIN, nowNanos);
        }
    }

    void close(ConnectionFailure cause, long nowNanos) {
        phase = Phase.CLOSED;
        if (login != null) login.abandon(connector.offload());
        if (conversation != null) {
            conversation.close(cause, nowNanos);
        } else if (link != null) {
            link.close();
        }
    }

    @Override
    public void onConnected(long nowNanos) {
        if (phase == Phase.DIALLING && connector.usesTls()) phase = Phase.SECURING;
    }

    @Override
    public void onOpen(long nowNanos) {
        setupDeadlineNanos = NEVER;
        // The plaintext probe gives nothing away, not even the client id.
        String clientId = phase == Phase.PROBING_PLAINTEXT ? null : connector.clientId();
        conversation =
                new InFlightRequests(Objects.requireNonNull(link), clientId, connector.requestTimeoutNanos(), this);
        if (phase == Phase.PROBING_PLAINTEXT) {
            Probes.confirmPlaintext(this, nowNanos);
        } else {
            phase = Phase.NEGOTIATING;
            BrokerVersions.negotiate(this, this::onVersions, nowNanos);
        }
    }

    private void onVersions(BrokerVersions agreed, long nowNanos) {
        versions = agreed;
        postponeIdleness(nowNanos);
        if (connector.usesSasl()) {
            logIn(Phase.LOGGING_IN, nowNanos);
        } else if (suspectsSasl) {
            phase = Phase.PROBING_SASL;
            Probes.ruleOutSasl(this, agreed, connector.usesTls(), this::becomeReady, nowNanos);
        } else {
            becomeReady(nowNanos);
        }
    }

    private void logIn(Phase loginPhase, long nowNanos) {
        phase = loginPhase;
        SaslLogin started = connector.newLogin(this, endpoint, Objects.requireNonNull(versions), this::onLoggedIn);
        login = started;
        started.start(nowNanos);
    }

    private void onLoggedIn(long startNanos, long lifetimeMillis, long nowNanos) {
        login = null;
        if (phase == Phase.LOGGING_IN) postponeIdleness(nowNanos);
        earliestLoginNanos = nowNanos + MIN_LOGIN_INTERVAL_NANOS;
        renewalNanos =
                lifetimeMillis > 0 ? Deadlines.after(startNanos, connector.usablePartNanos(lifetimeMillis)) : NEVER;
        becomeReady(nowNanos);
    }

    private void becomeReady(long nowNanos) {
        phase = Phase.READY;
        owner.onReady(Objects.requireNonNull(versions), nowNanos);
    }

    @Override
    public void onWritten(long nowNanos) {
        conversation().finishWriting();
        conversation().announceWritten(nowNanos);
    }

    @Override
    public void onFrame(ByteBuffer frame, long nowNanos) {
        conversation().announceWritten(nowNanos);
        if (phase == Phase.CLOSED) return;
        Runnable handOver;
        try {
            handOver = conversation().receive(frame, nowNanos);
        } catch (RuntimeException e) { // whatever bad bytes provoke, they cost this connection and no more
            fail(new IOException("its response is malformed: " + e.getMessage(), e), nowNanos);
            return;
        }
        handOver.run();
    }

    @Override
    public void onCompleted(InFlightRequests.Call<?> call, int bytesIn, int throttleMillis, long nowNanos) {
        if (phase.step != Step.REQUESTS) return;
        answered |= bytesIn > 0;
        postponeIdleness(nowNanos);
        if (throttleMillis > 0) {
            long throttleNanos = TimeUnit.MILLISECONDS.toNanos(throttleMillis);
            throttleEndNanos = Math.max(throttleEndNanos, nowNanos + throttleNanos);
            conversation().extendDeadlines(throttleNanos);
            postponeIdleness(throttleEndNanos);
            owner.onThrottled(throttleMillis);
        }
        owner.onExchange(call.request.apiKey(), call.bytesOut, bytesIn, nowNanos - call.sentNanos);
    }

    @Override
    public void onClosed(IOException cause, long nowNanos) {
        if (phase == Phase.SECURING && Diagnosis.isHangUp(cause)) {
            phase = Phase.PROBING_PLAINTEXT;
            tlsHangUp = cause;
            dial(null, nowNanos);
        } else {
            fail(cause, nowNanos);
        }
    }

    @Override
    public void fail(Throwable cause, long nowNanos) {
        if (phase == Phase.CLOSED) return;
        boolean refused = cause instanceof FinalRefusal;
        boolean hungUpAtOnce = phase == Phase.READY && used && !answered && Diagnosis.isHangUp(cause);
        boolean mayNeedSasl = !connector.usesSasl() && (hungUpAtOnce || (refused && phase == Phase.PROBING_SASL));
        // A probe that proves nothing leaves the failure that prompted it.
        owner.onBroken(phase.step, tlsHangUp != null && !refused ? tlsHangUp : cause, mayNeedSasl, nowNanos);
    }

    @Override
    public <R extends Response> void ask(Request<R> request, short version, ObjLongConsumer<R> then, long nowNanos) {
        ResponseHandler<R> exchange = new ResponseHandler<>() {
            @Override
            public void onResponse(R response, long answeredNanos) {
                then.accept(response, answeredNanos);
            }

            @Override
            public void onFailure(ConnectionFailure cause, boolean anyByteSent, long failedNanos) {
                // The session is closed, and its owner knows why.
            }
        };
        conversation().send(request, version, true, exchange, nowNanos);
    }

    @Override
    public <T> void offload(Callable<T> work, ObjLongConsumer<T> then, long nowNanos) {
        setupDeadlineNanos = Deadlines.after(nowNanos, setupLimitNanos);
        connector.offload().run(work, new Offload.Callback<>() {
            @Override
            public void onResult(T result, long doneNanos) {
                if (phase == Phase.CLOSED) return;
                setupDeadlineNanos = NEVER;
                then.accept(result, doneNanos);
            }

            @Override
            public void onFailure(Throwable cause, long doneNanos) {
                fail(cause, doneNanos);
            }
        });
    }

    private void postponeIdleness(long fromNanos) {
        idleDeadlineNanos = Deadlines.after(fromNanos, connector.maxIdleNanos());
    }

    private InFlightRequests conversation() {
        return Objects.requireNonNull(conversation, "the link is not open");
    }
}
