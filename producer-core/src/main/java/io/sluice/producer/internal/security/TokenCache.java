package io.sluice.producer.internal.security;

import static io.sluice.producer.internal.config.SecuritySettings.SASL_LOGIN_REFRESH_BUFFER_SECONDS;
import static io.sluice.producer.internal.config.SecuritySettings.SASL_LOGIN_REFRESH_MIN_PERIOD_SECONDS;
import static io.sluice.producer.internal.config.SecuritySettings.SASL_LOGIN_REFRESH_WINDOW_FACTOR;
import static io.sluice.producer.internal.config.SecuritySettings.SASL_LOGIN_REFRESH_WINDOW_JITTER;
import static io.sluice.producer.internal.config.SecuritySettings.SASL_LOGIN_RETRY_BACKOFF_MAX_MS;
import static io.sluice.producer.internal.config.SecuritySettings.SASL_LOGIN_RETRY_BACKOFF_MS;

import io.sluice.producer.internal.config.Settings;
import java.io.IOException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Shares one token among a producer's connections. The first login to find it near its expiry fetches the next, so
 * no thread waits for that moment; should the fetch fail, the old token serves until it really expires.
 */
final class TokenCache {
    private final Token.Issuer source;
    private final Settings settings;
    private final LongSupplier wallClockMillis;
    private final AtomicReference<@Nullable Token> held = new AtomicReference<>();

    // Guarded by this, which is held during a fetch so that connections do not all fetch at once.
    private long refreshMillis;
    private @Nullable IOException failure;
    private long failedMillis;
    private long backoffMillis;

    TokenCache(Token.Issuer source, Settings settings, LongSupplier wallClockMillis) {
        this.source = source;
        this.settings = settings;
        this.wallClockMillis = wallClockMillis;
    }

    synchronized Token current() throws IOException {
        long nowMillis = wallClockMillis.getAsLong();
        Token old = held.get();
        if (old != null && nowMillis < refreshMillis) return old;
        IOException problem = failure;
        if (problem == null || Math.abs(nowMillis - failedMillis) >= backoffMillis) {
            try {
                return fetch(nowMillis);
            } catch (IOException e) {
                problem = e;
                remember(e, old != null && nowMillis < old.expiryMillis());
            }
        }
        if (old != null && wallClockMillis.getAsLong() < old.expiryMillis()) return old;
        throw problem;
    }

    @Nullable
    Token held() {
        return held.get();
    }

    /** Forgets a token that a broker has turned down. */
    void discard(Token refused) {
        held.compareAndSet(refused, null);
    }

    private Token fetch(long nowMillis) throws IOException {
        Token fresh = source.fetch(nowMillis);
        failure = null;
        refreshMillis = nowMillis + usableMillis(fresh.expiryMillis() - nowMillis);
        held.set(fresh);
        return fresh;
    }

    private void remember(IOException problem, boolean oldTokenServes) {
        if (failure == null && oldTokenServes) {
            LoggerFactory.getLogger(TokenCache.class)
                    .warn("Keeping the present OAuth token while it lasts: {}", problem.getMessage());
        }
        long grownMillis = failure == null
                ? settings.get(SASL_LOGIN_RETRY_BACKOFF_MS)
                : 2 * Math.min(backoffMillis, Long.MAX_VALUE / 2);
        backoffMillis = Math.min(grownMillis, settings.get(SASL_LOGIN_RETRY_BACKOFF_MAX_MS));
        failedMillis = wallClockMillis.getAsLong();
        failure = problem;
    }

    private long usableMillis(long lifeMillis) {
        if (lifeMillis <= 0) return 0;
        double share = settings.get(SASL_LOGIN_REFRESH_WINDOW_FACTOR)
                + settings.get(SASL_LOGIN_REFRESH_WINDOW_JITTER)
                        * ThreadLocalRandom.current().nextDouble();
        long usableMillis = (long) (lifeMillis * Math.min(share, 1));
        long earliestMillis = settings.get(SASL_LOGIN_REFRESH_MIN_PERIOD_SECONDS) * 1000L;
        long latestMillis = lifeMillis - settings.get(SASL_LOGIN_REFRESH_BUFFER_SECONDS) * 1000L;
        // If the token expires too soon to honour both the minimum period and the buffer, both are ignored.
        return earliestMillis > latestMillis
                ? usableMillis
                : Math.max(earliestMillis, Math.min(usableMillis, latestMillis));
    }
}
