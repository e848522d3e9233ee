package io.sluice.producer.internal.sender;

import io.sluice.producer.internal.config.BatchSettings;
import io.sluice.producer.internal.config.DeliverySettings;
import io.sluice.producer.internal.config.Settings;
import java.util.concurrent.TimeUnit;

/**
 * How far the Produce requests to one broker are filled. Two things are learnt. On a slow link a full request could outlast
 * {@code request.timeout.ms} at every attempt, where Apache's smaller ones get through. And some services, such as Azure
 * Event Hubs, hang up on the large requests that a backlog calls for.
 */
final class RequestSizing {
    /** Requests grow again after one that took no more than this part of the timeout. */
    private static final int QUICK_ANSWERS_PER_TIMEOUT = 8;

    private static final int GROWTH = 4;

    /** The connection may have been lost for another reason, so a size that was refused is tried again after this long. */
    private static final long REFUSAL_NANOS = TimeUnit.MINUTES.toNanos(10);

    private final long usualBytes;
    private final long largeBytes;
    private final long timeoutNanos;
    private long timelyBytes;
    private long acceptableBytes;
    private long refusedNanos;

    RequestSizing(Settings settings) {
        usualBytes = BatchSettings.requestFillBytes(settings);
        largeBytes = BatchSettings.largeRequestFillBytes(settings);
        timeoutNanos = settings.nanos(DeliverySettings.REQUEST_TIMEOUT_MS);
        timelyBytes = usualBytes;
        acceptableBytes = largeBytes;
    }

    /** A batch that is larger than this goes in a request of its own. */
    long fillBytes(boolean large) {
        return Math.min(timelyBytes, large ? acceptableBytes : usualBytes);
    }

    boolean isLarge(long requestBytes) {
        return requestBytes > usualBytes;
    }

    long quickAnswerNanos() {
        return timeoutNanos / QUICK_ANSWERS_PER_TIMEOUT;
    }

    void onRefused(long requestBytes, long nowNanos) {
        acceptableBytes = Math.max(usualBytes, Math.min(acceptableBytes, requestBytes / GROWTH));
        refusedNanos = nowNanos;
    }

    void onUnanswered(long requestBytes, long elapsedNanos, long nowNanos) {
        if (elapsedNanos >= timeoutNanos) {
            timelyBytes = Math.min(timelyBytes, requestBytes / 2);
        }
        if (isLarge(requestBytes)) {
            onRefused(requestBytes, nowNanos);
        }
    }

    void onAnswered(long requestBytes, long elapsedNanos, long nowNanos) {
        if (elapsedNanos <= quickAnswerNanos()) {
            timelyBytes = Math.max(timelyBytes, GROWTH * requestBytes);
        }
        if (nowNanos - refusedNanos > REFUSAL_NANOS) {
            acceptableBytes = largeBytes;
        }
    }
}
