package io.sluice.producer.internal.connection;

import static io.sluice.producer.internal.connection.Deadlines.NEVER;

import io.sluice.producer.internal.network.Link;
import io.sluice.protocol.internal.message.Frames;
import io.sluice.protocol.internal.message.Request;
import io.sluice.protocol.internal.message.Response;
import io.sluice.protocol.internal.wire.MalformedMessageException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** The requests on one link: it numbers them, pairs them with their responses, and knows when one is overdue. */
final class InFlightRequests {
    /** One request, from its sending to its outcome. */
    static final class Call<R extends Response> {
        final Request<R> request;
        final short version;
        final int correlationId;
        final boolean expectsResponse;
        final ResponseHandler<R> exchange;
        final long sentNanos;
        long deadlineNanos;
        int bytesOut;

        Call(
                Request<R> request,
                short version,
                int correlationId,
                boolean expectsResponse,
                ResponseHandler<R> exchange,
                long sentNanos) {
            this.request = request;
            this.version = version;
            this.correlationId = correlationId;
            this.expectsResponse = expectsResponse;
            this.exchange = exchange;
            this.sentNanos = sentNanos;
        }
    }

    /** Hears of each call that ends well, before its exchange does. */
    interface Observer {
        void onCompleted(Call<?> call, int bytesIn, int throttleMillis, long nowNanos);
    }

    private final Link link;
    private final @Nullable String clientId;
    private final long timeoutNanos;
    private final Observer observer;

    /** Unanswered or unwritten, oldest first. */
    private final Queue<Call<?>> open = new ArrayDeque<>();

    /** Written, with the exchange yet to be told: {@link #send} must not call back. */
    private final Queue<Call<?>> unannounced = new ArrayDeque<>();

    private @Nullable Call<?> beingWritten;
    private boolean announcementIsUrgent;
    private int nextCorrelationId;

    InFlightRequests(Link link, @Nullable String clientId, long timeoutNanos, Observer observer) {
        this.link = link;
        this.clientId = clientId;
        this.timeoutNanos = timeoutNanos;
        this.observer = observer;
    }

    int inFlight() {
        return open.size();
    }

    boolean isWriting() {
        return beingWritten != null;
    }

    <R extends Response> void send(
            Request<R> request, short version, boolean expectsResponse, ResponseHandler<R> exchange, long nowNanos) {
        assert beingWritten == null : "two frames at once";
        Call<R> call = new Call<>(request, version, nextCorrelationId, expectsResponse, exchange, nowNanos);
        nextCorrelationId = (nextCorrelationId + 1) & Integer.MAX_VALUE;
        call.deadlineNanos = Deadlines.after(nowNanos, timeoutNanos);
        ByteBuffer[] frame = Frames.request(request, version, call.correlationId, clientId);
        for (ByteBuffer part : frame) {
            call.bytesOut += part.remaining();
        }
        open.add(call);
        beingWritten = call;
        if (link.send(frame)) finishWriting();
    }

    void finishWriting() {
        Call<?> call = beingWritten;
        if (call == null) return;
        beingWritten = null;
        unannounced.add(call);
        if (!call.expectsResponse) {
            open.remove(call);
            // For a call that expects a response the news can wait for the next event, which saves a turn of the loop.
            announcementIsUrgent = true;
        }
    }

    void announceWritten(long nowNanos) {
        for (Call<?> call = unannounced.poll(); call != null; call = unannounced.poll()) {
            if (!call.expectsResponse) observer.onCompleted(call, 0, 0, nowNanos);
            call.exchange.onWritten(nowNanos);
        }
        announcementIsUrgent = false;
    }

    /**
     * Decodes the response to the oldest call, and returns the action that hands it over. The two are apart so that
     * only a fault in the bytes is blamed on the broker.
     */
    Runnable receive(ByteBuffer frame, long nowNanos) throws MalformedMessageException {
        Call<?> call = open.peek();
        if (call == null || call == beingWritten) {
            throw new MalformedMessageException("a response came that nothing asked for");
        }
        return decode(call, frame, nowNanos);
    }

    private <R extends Response> Runnable decode(Call<R> call, ByteBuffer frame, long nowNanos) {
        int bytesIn = Integer.BYTES + frame.remaining();
        R response = Frames.readResponse(call.request, call.version, call.correlationId, frame);
        open.remove();
        return () -> {
            observer.onCompleted(call, bytesIn, response.throttleTimeMs(), nowNanos);
            call.exchange.onResponse(response, nowNanos);
        };
    }

    /** A throttling broker reads nothing for a while, which must not count against the calls that wait. */
    void extendDeadlines(long delayNanos) {
        for (Call<?> call : open) {
            call.deadlineNanos = Deadlines.after(call.deadlineNanos, delayNanos);
        }
    }

    /** The oldest call, if it has run out of time. */
    @Nullable
    Call<?> overdue(long nowNanos) {
        Call<?> oldest = open.peek();
        return oldest != null && nowNanos >= oldest.deadlineNanos ? oldest : null;
    }

    long nextDeadlineNanos() {
        if (announcementIsUrgent) return 0;
        Call<?> oldest = open.peek();
        return oldest == null ? NEVER : oldest.deadlineNanos;
    }

    void close(ConnectionFailure cause, long nowNanos) {
        link.close();
        announceWritten(nowNanos);
        for (Call<?> call = open.poll(); call != null; call = open.poll()) {
            call.exchange.onFailure(cause, call != beingWritten || link.hasStartedFrame(), nowNanos);
        }
    }
}
