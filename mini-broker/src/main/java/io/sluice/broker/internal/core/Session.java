package io.sluice.broker.internal.core;

import io.sluice.broker.internal.base.Scheduler;
import io.sluice.broker.internal.fault.Effect;
import io.sluice.broker.internal.fault.RequestSummary;
import io.sluice.broker.internal.fault.Rule;
import io.sluice.broker.internal.handler.Handlers;
import io.sluice.broker.internal.handler.RequestContext;
import io.sluice.broker.internal.message.dispatch.Requests;
import io.sluice.broker.internal.security.Login;
import io.sluice.protocol.internal.message.Frames;
import io.sluice.protocol.internal.message.RequestHeader;
import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.MalformedMessageException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.concurrent.TimeUnit;
import org.slf4j.LoggerFactory;

/**
 * One connection to one node. As in Kafka, a request is not begun until the one before it has been answered, unless the
 * cluster pipelines requests.
 */
public final class Session {
    private enum State {
        READY,
        BUSY,
        /** Takes requests in, and does nothing with them. */
        SILENT,
        CLOSED
    }

    private final NodeServer server;
    private final Scheduler scheduler;
    private final Peer peer;
    private final Login login;
    private final ArrayDeque<ByteBuffer> inbox = new ArrayDeque<>();
    private final DelayedAnswers delayedAnswers;
    private State state = State.READY;
    private boolean working;
    private boolean peerGone;
    private long lastActiveNanos;

    Session(NodeServer server, Peer peer) {
        this.server = server;
        this.scheduler = server.services.scheduler();
        this.peer = peer;
        this.login = new Login(server.services.access(), scheduler, peer::certifiedUser);
        this.delayedAnswers = new DelayedAnswers(server, this::sendDelayed);
        this.lastActiveNanos = scheduler.nowNanos();
    }

    /** Takes a request, without its length. It may be called at any time: requests wait for their turn. */
    public void receive(ByteBuffer frame) {
        if (state == State.SILENT || state == State.CLOSED) return;
        if (hasBeenIdleTooLong()) {
            goSilent();
        } else {
            lastActiveNanos = scheduler.nowNanos();
            inbox.add(frame);
            work();
        }
        scheduler.advance(scheduler.nowNanos());
    }

    /** The client has gone. Requests that arrived whole are still carried out, as they can be by Kafka. */
    public void disconnected() {
        peerGone = true;
        if (state == State.SILENT || inbox.isEmpty()) close();
    }

    /** Whether the node would read this connection now. */
    public boolean wantsInput() {
        return server.node().isRunning() && (state == State.SILENT || (mayBeginRequest() && inbox.isEmpty()));
    }

    public boolean isLoggedIn() {
        return login.isAdmitted();
    }

    /** Half of a request has come: a fault may cut the connection here. */
    public void onHalfRequest(ApiKey api, short version, int sizeBytes) {
        if (state != State.READY || !server.services.faults().cutsUnread(summarize(api, version, sizeBytes))) return;
        server.count(api);
        close();
    }

    void send(ByteBuffer[] frame) {
        send(frame, Duration.ZERO);
    }

    void send(ByteBuffer[] frame, Duration delay) {
        if (!delay.isZero() || delayedAnswers.size() > 0) {
            delayedAnswers.add(frame, delay);
        } else if (isConnected()) {
            peer.send(frame);
        }
    }

    void sendHalf(ByteBuffer[] frame) {
        ByteBuffer body = Frames.asReceived(frame);
        int length = body.remaining();
        ByteBuffer fragment = ByteBuffer.allocate(Integer.BYTES + length / 2).putInt(length);
        if (isConnected() && delayedAnswers.size() == 0) {
            peer.sendFragment(fragment.put(body.limit(length / 2)).flip());
        }
    }

    /** The request in hand is done with, and the next may begin. */
    void finishRequest() {
        if (state != State.BUSY) return;
        state = State.READY;
        lastActiveNanos = scheduler.nowNanos();
        if (!working) continueSoon();
    }

    void goSilent() {
        if (state == State.CLOSED) return;
        state = State.SILENT;
        delayedAnswers.clear();
        inbox.clear();
        continueSoon();
    }

    void close() {
        if (isConnected()) peer.close();
        state = State.CLOSED;
        inbox.clear();
        server.sessions.remove(this);
    }

    void reset() {
        if (isConnected()) peer.reset();
        peerGone = true;
        close();
    }

    void continueSoon() {
        scheduler.soon(() -> {
            work();
            if (isConnected()) peer.resume();
        });
    }

    private void sendDelayed(ByteBuffer[] frame) {
        if (isConnected()) peer.send(frame);
        lastActiveNanos = scheduler.nowNanos();
        continueSoon();
    }

    private boolean mayBeginRequest() {
        return state == State.READY
                && delayedAnswers.size() < server.services.cluster().options().pipelinedRequests;
    }

    private boolean isConnected() {
        return !peerGone && state != State.CLOSED;
    }

    private boolean hasBeenIdleTooLong() {
        long limitNanos = TimeUnit.NANOSECONDS.convert(server.services.cluster().options().silenceAfterIdle);
        return limitNanos > 0
                && state == State.READY
                && inbox.isEmpty()
                && delayedAnswers.size() == 0
                && scheduler.nowNanos() - lastActiveNanos >= limitNanos;
    }

    private RequestSummary summarize(ApiKey api, short version, int sizeBytes) {
        return new RequestSummary(api, server.node().id(), version, sizeBytes, login.hasSucceeded());
    }

    private void work() {
        working = true;
        while (mayBeginRequest() && server.node().isRunning() && !inbox.isEmpty()) {
            try {
                begin(inbox.remove());
            } catch (MalformedMessageException e) {
                closeBecause(String.valueOf(e.getMessage()));
            }
        }
        working = false;
        if (peerGone && inbox.isEmpty()) close();
    }

    private void begin(ByteBuffer frame) {
        int sizeBytes = frame.remaining();
        RequestHeader header = Frames.readRequestHeader(frame);
        ApiKey api = header.apiKey();
        RequestSummary summary = summarize(api, header.version(), sizeBytes);
        server.count(api);
        if (!login.permits(api)) {
            closeBecause(api + " came without a current SASL login");
        } else if (server.versions().serves(api, header.version())) {
            RequestContext context =
                    new RequestContext(server.services, server.node(), server.versions(), header, login, peer.host());
            ActiveRequest request =
                    new ActiveRequest(server, this, context, Handlers.of(Requests.read(header, frame), context));
            state = State.BUSY;
            request.begin(summary);
        } else if (api == ApiKey.API_VERSIONS) {
            refuseApiVersions(header, summary);
        } else {
            closeBecause("Version " + header.version() + " of " + api + " is not offered");
        }
    }

    private void refuseApiVersions(RequestHeader header, RequestSummary summary) {
        Rule fault = server.services.faults().strikeTooNew(summary);
        if (fault == null) {
            send(Frames.response(header, server.versions().refuseApiVersions()));
        } else if (fault.effect() instanceof Effect.Reset) {
            reset();
        } else {
            close();
        }
    }

    private void closeBecause(String reason) {
        LoggerFactory.getLogger(Session.class)
                .info("Node {} closes a connection: {}", server.node().id(), reason);
        close();
    }
}
