package io.sluice.producer.internal.completion;

import io.sluice.producer.internal.log.LogThrottle;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Notices a callback that blocks, which would otherwise show only as a buffer that fills for no reason. The completion
 * thread counts its progress, and the Sender looks at the count.
 */
public final class CallbackWatch {
    private static final Logger LOG = LoggerFactory.getLogger(CallbackWatch.class);

    private static final long NEVER = Long.MAX_VALUE;
    private static final long SLOW_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final long LOOK_EVERY_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final long WARN_AFTER_NANOS = TimeUnit.SECONDS.toNanos(5);

    private final AtomicLong completed = new AtomicLong();
    private volatile @Nullable Thread completionThread;

    // Written by the Sender.
    private volatile long completedAtLastLook;
    private volatile long stuckSinceNanos = NEVER;
    private long submitted;
    private long nextLookNanos = NEVER;
    private final LogThrottle throttle = new LogThrottle();

    /** Words for a failure's message if callbacks are holding memory up, and otherwise nothing. Any thread. */
    public String describeDelay(long nowNanos) {
        long stuckNanos = nowNanos - stuckSinceNanos;
        return stuckNanos < SLOW_NANOS || completed.get() != completedAtLastLook
                ? ""
                : " One batch's callbacks have been running for " + TimeUnit.NANOSECONDS.toMillis(stuckNanos)
                        + " ms, and a record holds memory until its callback returns.";
    }

    /** Warns if one batch's callbacks have run for long. Sender thread only. */
    public void advance(long nowNanos) {
        long count = completed.get();
        if (count == submitted) {
            stuckSinceNanos = NEVER;
        } else if (count != completedAtLastLook || stuckSinceNanos == NEVER) {
            stuckSinceNanos = nowNanos;
        } else if (nowNanos - stuckSinceNanos >= WARN_AFTER_NANOS && throttle.isDue("slow callback", nowNanos)) {
            warn(nowNanos - stuckSinceNanos);
        }
        completedAtLastLook = count;
        nextLookNanos = count == submitted ? NEVER : nowNanos + LOOK_EVERY_NANOS;
    }

    public long nextDeadlineNanos() {
        return nextLookNanos;
    }

    void onSubmitted(int completions) {
        submitted += completions;
    }

    void onStarting() {
        completionThread = Thread.currentThread();
    }

    void onCompleted() {
        completed.incrementAndGet();
    }

    private void warn(long stuckNanos) {
        Thread thread = completionThread;
        Throwable place = new Throwable("The callback is here");
        place.setStackTrace(thread == null ? new StackTraceElement[0] : thread.getStackTrace());
        LOG.warn(
                "One batch's callbacks have been running for {} s. Later callbacks, futures, flush and close wait for them,"
                        + " and the buffer fills; move slow work to another thread",
                TimeUnit.NANOSECONDS.toSeconds(stuckNanos),
                place);
    }
}
