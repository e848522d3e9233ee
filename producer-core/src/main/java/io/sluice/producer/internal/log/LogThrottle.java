package io.sluice.producer.internal.log;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Lets each subject, such as one error on one topic, be logged once a minute. One thread at a time.
 *
 * <p>Most throttles only ever see one subject, and a broker that is not up yet is a common one at start-up. So the first
 * subject is kept in a field, and Caffeine, whose classes take a while to load, is left until there is a second.
 */
public final class LogThrottle {
    private static final Duration INTERVAL = Duration.ofMinutes(1);

    /** Beyond this, some subjects are forgotten early, and so may be logged more often. */
    private static final int MAX_SUBJECTS = 100_000;

    private @Nullable String firstSubject;
    private long firstLoggedNanos;
    private @Nullable Cache<String, Boolean> others;
    private long nowNanos;

    /** Returns whether the subject may be logged now, by the engine's clock, and if so starts its minute. */
    public boolean isDue(String subject, long engineNanos) {
        nowNanos = engineNanos;
        if (firstSubject != null && !firstSubject.equals(subject)) {
            return others().asMap().putIfAbsent(subject, true) == null;
        }
        if (firstSubject != null && nowNanos - firstLoggedNanos < INTERVAL.toNanos()) {
            return false;
        }
        firstSubject = subject;
        firstLoggedNanos = nowNanos;
        return true;
    }

    private Cache<String, Boolean> others() {
        if (others == null) {
            others = Caffeine.newBuilder()
                    .ticker(() -> nowNanos)
                    .expireAfterWrite(INTERVAL)
                    .maximumSize(MAX_SUBJECTS)
                    .executor(Runnable::run)
                    .build();
        }
        return others;
    }
}
