package io.sluice.producer.internal.sender;

import io.sluice.producer.internal.config.BatchSettings;
import io.sluice.producer.internal.config.DeliverySettings;
import io.sluice.producer.internal.config.Settings;

/**
 * How far Produce requests are filled. Our batches are large, so on a slow link a full request could outlast {@code
 * request.timeout.ms} at every attempt, where Apache's smaller ones get through.
 */
final class RequestSizing {
    /** Requests grow again after one that took no more than this part of the timeout. */
    private static final int QUICK_ANSWERS_PER_TIMEOUT = 8;

    private final long maxBytes;
    private final long timeoutNanos;
    private long fillBytes;

    RequestSizing(Settings settings) {
        maxBytes = BatchSettings.requestFillBytes(settings);
        timeoutNanos = settings.nanos(DeliverySettings.REQUEST_TIMEOUT_MS);
        fillBytes = maxBytes;
    }

    /** A batch that is larger than this goes in a request of its own. */
    long fillBytes() {
        return fillBytes;
    }

    void onUnanswered(long requestBytes, long elapsedNanos) {
        if (elapsedNanos >= timeoutNanos) {
            fillBytes = Math.min(fillBytes, requestBytes / 2);
        }
    }

    void onAnswered(long requestBytes, long elapsedNanos) {
        if (elapsedNanos <= timeoutNanos / QUICK_ANSWERS_PER_TIMEOUT) {
            fillBytes = Math.min(maxBytes, Math.max(fillBytes, 4 * requestBytes));
        }
    }
}
