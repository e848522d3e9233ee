package io.sluice.producer.internal.connection;

import io.sluice.producer.internal.network.Link;
import io.sluice.protocol.internal.message.Frames;
import io.sluice.protocol.internal.message.Request;
import io.sluice.protocol.internal.message.Response;
import io.sluice.protocol.internal.wire.MalformedMessageException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Objects;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** The requests on one link: it numbers them, pairs them with their responses, and knows when one is overdue. */
final class InFlightRequests {
    /** One request, from its sending to its outcome. */
    static final class InFlightRequest<R extends Response> {
        final Request<R> request;
        final short version;
        final boolean expectsResponse;
        final ResponseHandler<R> handler;
        int correlationId;
        long sentNanos;
        long deadlineNanos;
        int bytesOut;
        int bytesIn;
        private @Nullable R response;

        InFlightRequest(Request<R> request, short version, boolean expectsResponse, ResponseHandler<R> handler) {
            this.request = request;
            this.version = version;
            this.expectsResponse = expectsResponse;
            this.handler = handler;
        }

        R response() {
            return Objects.requireNonNull(response);
        }

        int throttleMillis() {
            return response().throttleTimeMs();
        }

        /** Since KIP-219 a broker answers first and the client waits. In older versions the broker has waited already. */
        boolean leavesThrottlingToClient() {
            int firstVersion = switch (request.apiKey()) {
                case PRODUCE, METADATA -> 6;
                case FIND_COORDINATOR -> 2;
                default -> 1;
            };
            return version >= firstVersion;
        }

        void deliverResponse(long nowNanos) {
            handler.onResponse(response(), nowNanos);
        }

        private void decode(ByteBuffer frame) {
            bytesIn = Integer.BYTES + frame.remaining();
            response = Frames.readResponse(request, version, correlationId, frame);
        }
    }

    private final Link link;
    private final @Nullable String clientId;
    private final long timeoutNanos;

    /** Unanswered or unwritten, oldest first. */
    private final Queue<InFlightRequest<?>> pending = new ArrayDeque<>();

    /** Written, with the handler yet to be told, because {@link #send} must not call back. */
    private final Queue<InFlightRequest<?>> written = new ArrayDeque<>();

    private @Nullable InFlightRequest<?> beingWritten;

    /** Set when a request that expects no response is written. Other handlers can be told later, which saves a wake-up. */
    private boolean writtenIsUrgent;

    private int nextCorrelationId;
    private int lastAnsweredId = Integer.MAX_VALUE; // the one before 0
    private boolean answersAcksZero;

    InFlightRequests(Link link, @Nullable String clientId, long timeoutNanos) {
        this.link = link;
        this.clientId = clientId;
        this.timeoutNanos = timeoutNanos;
    }

    int size() {
        return pending.size();
    }

    boolean isWriting() {
        return beingWritten != null;
    }

    <R extends Response> void send(
            Request<R> request, short version, boolean expectsResponse, ResponseHandler<R> handler, long nowNanos) {
        assert beingWritten == null : "two frames at once";
        InFlightRequest<R> sent = new InFlightRequest<>(request, version, expectsResponse, handler);
        sent.correlationId = nextCorrelationId;
        sent.sentNanos = nowNanos;
        sent.deadlineNanos = nowNanos + timeoutNanos;
        nextCorrelationId = (nextCorrelationId + 1) & Integer.MAX_VALUE;
        ByteBuffer[] frame = Frames.request(request, version, sent.correlationId, clientId);
        for (ByteBuffer part : frame) {
            sent.bytesOut += part.remaining();
        }
        pending.add(sent);
        beingWritten = sent;
        if (link.send(frame)) finishWriting();
    }

    void finishWriting() {
        InFlightRequest<?> request = beingWritten;
        if (request == null) return;
        beingWritten = null;
        written.add(request);
        if (!request.expectsResponse) {
            pending.remove(request);
            writtenIsUrgent = true;
        }
    }

    /** The next request whose handler has yet to hear that it is written. */
    @Nullable
    InFlightRequest<?> pollWritten() {
        if (written.isEmpty()) writtenIsUrgent = false;
        return written.poll();
    }

    /** Decodes a response, and returns its request. Returns null for an answer to {@code acks=0}, as Event Hubs sends. */
    @Nullable
    InFlightRequest<?> receive(ByteBuffer frame, long nowNanos) throws MalformedMessageException {
        InFlightRequest<?> oldest = pending.peek();
        int id = Frames.correlationIdOf(frame);
        // Every request between the last one answered and the oldest one pending was sent expecting no response.
        int expectedId = oldest == null ? nextCorrelationId : oldest.correlationId;
        if (id >= 0 && sinceLastAnswered(id) < sinceLastAnswered(expectedId)) {
            lastAnsweredId = id;
            answersAcksZero = true;
            return null;
        }
        if (oldest == null || oldest == beingWritten) {
            throw new MalformedMessageException("a response came that nothing asked for");
        }
        oldest.decode(frame);
        lastAnsweredId = id;
        pending.remove();
        // The next may have waited in the socket's buffer behind this one, which on a slow link takes most of a
        // timeout.
        InFlightRequest<?> next = pending.peek();
        if (next != null) next.deadlineNanos = Math.max(next.deadlineNanos, nowNanos + timeoutNanos);
        return oldest;
    }

    /** Whether the broker has been answering {@code acks=0}, and has yet to answer the latest request. */
    boolean expectsUnwantedResponses() {
        return answersAcksZero && sinceLastAnswered(nextCorrelationId) > 0;
    }

    private int sinceLastAnswered(int correlationId) {
        return (correlationId - lastAnsweredId - 1) & Integer.MAX_VALUE;
    }

    /** A throttling broker reads nothing for a while, which must not count against the requests that wait. */
    void extendDeadlines(long delayNanos) {
        for (InFlightRequest<?> request : pending) {
            request.deadlineNanos += delayNanos;
        }
    }

    /** The oldest request, if it has run out of time. */
    @Nullable
    InFlightRequest<?> overdue(long nowNanos) {
        InFlightRequest<?> oldest = pending.peek();
        return oldest != null && nowNanos >= oldest.deadlineNanos ? oldest : null;
    }

    long nextDeadlineNanos() {
        if (writtenIsUrgent) return 0;
        InFlightRequest<?> oldest = pending.peek();
        return oldest == null ? BrokerConnection.NEVER : oldest.deadlineNanos;
    }

    void closeLink() {
        link.close();
    }

    void failAll(ConnectionFailure cause, long nowNanos) {
        for (InFlightRequest<?> request = pending.poll(); request != null; request = pending.poll()) {
            request.handler.onFailure(cause, request != beingWritten || link.hasStartedFrame(), nowNanos);
        }
    }
}
