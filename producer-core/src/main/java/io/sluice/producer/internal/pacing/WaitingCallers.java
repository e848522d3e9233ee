package io.sluice.producer.internal.pacing;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * Keeps the connections in step while threads each wait for a record before they send the next. Such threads send again as soon
 * as they hear an answer, and to any leader. If that leader's request has only just left, they wait for two requests in place of
 * one. So after an answer, a connection waits for the other answers that are nearly due, and then a moment for the threads.
 * Threads that wait for memory are kept in step too, since each request then carries its share of a full buffer.
 */
public final class WaitingCallers {
    /** Enough for some dozens of threads to wake and send, and the shortest wait that a selector can time. */
    private static final long WAKE_UP_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    /** Below this latency, a pause costs about as much as it saves. */
    private static final long MIN_LATENCY_NANOS = 4 * WAKE_UP_NANOS;

    /** When each request in flight that threads wait for should be answered. */
    private final List<Long> dueNanos = new ArrayList<>();

    /** Whether requests of this latency are worth keeping in step. */
    public static boolean gainFromPauses(long latencyNanos) {
        return latencyNanos >= MIN_LATENCY_NANOS;
    }

    public void onSent(long answerDueNanos) {
        dueNanos.add(answerDueNanos);
    }

    public void onEnded(long answerDueNanos) {
        dueNanos.remove(Long.valueOf(answerDueNanos));
    }

    /**
     * When a connection that has just been answered should send again.
     *
     * @param turnNanos the time from one of its requests to the next. Answers are waited for up to a third of that.
     */
    public long pauseEndNanos(long turnNanos, long nowNanos) {
        long lastAnswerNanos = nowNanos;
        for (long due : dueNanos) {
            if (due <= nowNanos + turnNanos / 3) {
                lastAnswerNanos = Math.max(lastAnswerNanos, due);
            }
        }
        return lastAnswerNanos + WAKE_UP_NANOS;
    }
}
