package io.sluice.producer.internal.pacing;

import java.util.concurrent.TimeUnit;

/**
 * Decides how wide the way to one broker is. While a backlog lasts it widens a step at a time: first to large requests and
 * batches, then to twice as many connections for as long as that raises the rate. It narrows again once the rate has
 * fallen to what the step before could carry.
 */
public final class Width {
    /** After this long without a request, a broker is back to one connection and small requests. */
    public static final long IDLE_NANOS = TimeUnit.SECONDS.toNanos(10);

    /** A broker that answers faster than this is limited by a processor, and width would not help. */
    private static final long MIN_LATENCY_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    private static final long MIN_PERIOD_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final int LATENCIES_PER_PERIOD = 4;
    private static final double WORTHWHILE_GAIN = 1.2;
    private static final long MIN_PAUSE_NANOS = TimeUnit.SECONDS.toNanos(5);
    private static final long MAX_PAUSE_NANOS = TimeUnit.MINUTES.toNanos(5);

    /** What was left waiting when a request was sent. */
    public enum Backlog {
        NONE,
        /** Full batches, although the request had one of every partition. Only larger batches would carry more. */
        OF_PARTITIONS,
        /** The same, and half as many connections would have carried as much. */
        WITH_CONNECTIONS_TO_SPARE,
        /** Batches that another connection could have carried, because the request was full or the link is long. */
        OF_THE_CONNECTION
    }

    private enum Phase {
        STEADY,
        /** Batches and requests are growing, or partitions wait for their answers so that they can change connection. */
        SETTLING,
        ON_TRIAL
    }

    private final int maxConnections;
    private final long maxLatencyNanos;

    /** The bytes per nanosecond that each narrower step carried during a backlog. */
    private final double[] rates = new double[Integer.SIZE + 1];

    private int step;
    private Phase phase = Phase.STEADY;
    private long trialPauseNanos = MIN_PAUSE_NANOS;
    private long nextTrialNanos;
    private long throttlePauseEndNanos;
    private long lastActiveNanos = -IDLE_NANOS;
    private long periodStartNanos;
    private long bytes;
    private int requests;
    private int requestsWithBacklog;
    private int requestsLimitedByConnection;
    private int requestsWithConnectionsToSpare;

    /** @param maxLatencyNanos on a link that is slower than this, widening could make requests time out */
    public Width(int maxConnections, long maxLatencyNanos) {
        this.maxConnections = maxConnections;
        this.maxLatencyNanos = maxLatencyNanos;
    }

    public boolean usesLargeRequests() {
        return step > 0;
    }

    public int connections() {
        return step == 0 ? 1 : (int) Math.min(maxConnections, 1L << (step - 1));
    }

    /**
     * Hears of an answer on any of the broker's connections.
     *
     * @param latencyNanos what {@link Pacer#latencyNanos} says of that connection
     */
    public void onAnswered(long requestBytes, Backlog backlog, long latencyNanos, long nowNanos) {
        long quietNanos = nowNanos - lastActiveNanos - latencyNanos;
        lastActiveNanos = nowNanos;
        if (quietNanos >= IDLE_NANOS || (step == 0 && backlog == Backlog.NONE)) {
            narrowFully(nowNanos);
            return;
        }
        bytes += requestBytes;
        requests++;
        requestsWithBacklog += backlog == Backlog.NONE ? 0 : 1;
        requestsLimitedByConnection += backlog == Backlog.OF_THE_CONNECTION ? 1 : 0;
        requestsWithConnectionsToSpare += backlog == Backlog.WITH_CONNECTIONS_TO_SPARE ? 1 : 0;
        if (quietNanos >= Math.max(MIN_PERIOD_NANOS, 2 * latencyNanos)) {
            // Counting a pause would narrow the way just as a burst begins, or make any trial after it look good.
            periodStartNanos += quietNanos;
        }
        // The first step needs no rate to compare with, so it need not wait for an exact one.
        long periodNanos = Math.max(MIN_PERIOD_NANOS, step == 0 ? latencyNanos : LATENCIES_PER_PERIOD * latencyNanos);
        if (nowNanos - periodStartNanos >= periodNanos) {
            endPeriod(latencyNanos, nowNanos);
        }
    }

    /**
     * Hears that two requests in a row were full. The first step is taken at once, since by the time that they are answered more
     * small requests would be queued at the broker.
     */
    public void onRequestsFull(long requestBytes, long latencyNanos, long nowNanos) {
        if (step == 0 && mayWiden(latencyNanos, nowNanos)) {
            widen((double) requestBytes / (double) latencyNanos);
            startPeriod(nowNanos);
            lastActiveNanos = nowNanos;
        }
    }

    /** A quota counts bytes over all connections, so width would gain nothing and make each pause longer. */
    public void onThrottled(long nowNanos) {
        narrowFully(nowNanos);
        throttlePauseEndNanos = nowNanos + MIN_PAUSE_NANOS;
    }

    private void endPeriod(long latencyNanos, long nowNanos) {
        double rate = (double) bytes / (double) (nowNanos - periodStartNanos);
        boolean backlog = 2 * requestsWithBacklog >= requests;
        boolean hasConnectionsToSpare = 2 * requestsWithConnectionsToSpare > requests;
        // A partition that changes connection loses some turns, so a trial that cannot gain is not made.
        boolean mayTryConnections = 2 * requestsLimitedByConnection >= requests
                && connections() < maxConnections
                && nowNanos >= nextTrialNanos;
        Phase ended = phase;
        phase = ended == Phase.SETTLING ? Phase.ON_TRIAL : Phase.STEADY;
        startPeriod(nowNanos);
        if (ended == Phase.SETTLING) {
            return;
        }
        // Large requests cost nothing to keep, so only connections have to prove their worth.
        if (ended == Phase.ON_TRIAL && step > 1 && rate < WORTHWHILE_GAIN * rates[step - 1]) {
            step--;
            nextTrialNanos = nowNanos + trialPauseNanos;
            trialPauseNanos = Math.min(MAX_PAUSE_NANOS, 4 * trialPauseNanos);
        } else if (step > 1 && hasConnectionsToSpare) {
            // A trial can succeed by chance, and a needless connection to a replicated broker halves the rate.
            step--;
            nextTrialNanos = nowNanos + MIN_PAUSE_NANOS;
        } else if (!backlog) {
            if (step > 0 && WORTHWHILE_GAIN * rate < rates[step - 1]) step--;
        } else if ((step == 0 || mayTryConnections) && mayWiden(latencyNanos, nowNanos)) {
            widen(rate);
        }
    }

    private void widen(double rateSoFar) {
        rates[step++] = rateSoFar;
        phase = Phase.SETTLING;
    }

    private boolean mayWiden(long latencyNanos, long nowNanos) {
        return nowNanos >= throttlePauseEndNanos
                && latencyNanos >= MIN_LATENCY_NANOS
                && latencyNanos <= maxLatencyNanos;
    }

    private void narrowFully(long nowNanos) {
        step = 0;
        phase = Phase.STEADY;
        startPeriod(nowNanos);
    }

    private void startPeriod(long nowNanos) {
        periodStartNanos = nowNanos;
        bytes = 0;
        requests = 0;
        requestsWithBacklog = 0;
        requestsLimitedByConnection = 0;
        requestsWithConnectionsToSpare = 0;
    }
}
