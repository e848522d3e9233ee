package io.sluice.producer.internal.accumulator;

import io.sluice.producer.internal.config.TopicSettings;

/**
 * With {@code linger.ms} unset, batches linger only while that gathers records. A caller that waits for each outcome
 * gains nothing by it, and may wait where we cannot see, as on a framework's own future.
 *
 * <p>From here such a caller looks just like a steady stream that is sent at once. So now and then a batch lingers as a
 * trial, ever more rarely while the trials gather nothing. The Sender writes, and any thread may read.
 */
public final class AdaptiveLinger {
    private static final int MIN_REQUESTS_BETWEEN_TRIALS = 4;
    private static final int MAX_REQUESTS_BETWEEN_TRIALS = 1024;

    private volatile boolean gathers;
    private int requestsBetweenTrials = MIN_REQUESTS_BETWEEN_TRIALS;
    private int requestsUntilTrial = MIN_REQUESTS_BETWEEN_TRIALS;
    private long lastRequestNanos;

    /** When a batch that is made now stops lingering. Zero means at once, whatever time the Sender last read. */
    long endNanos(TopicSettings settings, long createdNanos) {
        boolean lingers = settings.lingerNanos() > 0 && (gathers || !settings.lingerIsAdaptive());
        return lingers ? createdNanos + settings.lingerNanos() : 0;
    }

    /** Hears how many records a Produce request carries, and how long they could have lingered. */
    public void onRequest(int records, long lingerNanos, long nowNanos) {
        if (records > 1) {
            gathers = true;
            requestsBetweenTrials = MIN_REQUESTS_BETWEEN_TRIALS;
        } else if (gathers) {
            gathers = false;
            requestsUntilTrial = requestsBetweenTrials;
            requestsBetweenTrials = Math.min(MAX_REQUESTS_BETWEEN_TRIALS, 4 * requestsBetweenTrials);
        } else if (nowNanos - lastRequestNanos < lingerNanos && --requestsUntilTrial == 0) {
            gathers = true;
        }
        lastRequestNanos = nowNanos;
    }
}
