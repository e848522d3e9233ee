package io.sluice.producer.internal.pacing;

import static io.sluice.producer.internal.pacing.ModelConnection.MILLISECOND;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;
import org.junit.jupiter.api.Test;

class WidthTest {
    private static final long MEGABYTE = 1 << 20;
    private static final long FLOOD = Long.MAX_VALUE;

    /** Bytes per latency on a link where TCP's window limits each connection, whatever the size of its requests. */
    private static final ToLongFunction<Width> WINDOW_LIMITED = width -> width.connections() * MEGABYTE;

    /** The same where large requests help and connections do not. */
    private static final ToLongFunction<Width> BROKER_LIMITED = width -> (width.usesLargeRequests() ? 4 : 1) * MEGABYTE;

    private final Width width = new Width(4, 4000 * MILLISECOND);
    private long latencyNanos = 60 * MILLISECOND;
    private Width.Backlog backlog = Width.Backlog.OF_THE_CONNECTION;
    private long nowNanos;

    @Test
    void aFloodGetsAsManyConnectionsAsHelpUpToTheLimit() {
        assertThat(run(WINDOW_LIMITED, FLOOD, 3)).containsExactly(1, 2, 4);
        assertThat(run(WINDOW_LIMITED, FLOOD, 60)).containsExactly(4);
    }

    @Test
    void connectionsThatGainNothingAreTriedEverMoreRarely() {
        assertThat(run(BROKER_LIMITED, FLOOD, 10)).containsExactly(1, 2, 1, 2, 1);
        assertThat(run(BROKER_LIMITED, FLOOD, 60)).containsExactly(1, 2, 1);
        assertThat(width.usesLargeRequests()).isTrue();
    }

    @Test
    void aWidthThatEndsTheBacklogIsKeptUntilTheRateFalls() {
        run(WINDOW_LIMITED, 3 * MEGABYTE / 2, 3);
        assertThat(run(WINDOW_LIMITED, 3 * MEGABYTE / 2, 60)).containsExactly(2);

        assertThat(run(WINDOW_LIMITED, MEGABYTE / 2, 2)).containsExactly(2, 1);
        assertThat(width.usesLargeRequests()).isFalse();
    }

    @Test
    void aThrottleOrAPauseInTheTrafficNarrowsAtOnce() {
        run(WINDOW_LIMITED, FLOOD, 3);
        width.onThrottled(nowNanos);
        assertThat(run(WINDOW_LIMITED, FLOOD, 4)).containsExactly(1);

        assertThat(run(WINDOW_LIMITED, FLOOD, 4)).endsWith(4);
        nowNanos += 2 * Width.IDLE_NANOS;
        width.onAnswered(100, Width.Backlog.NONE, latencyNanos, nowNanos);
        assertThat(width.connections()).isOne();
    }

    @Test
    void connectionsThatPassedTheirTrialGoOnlyOnceFewerWouldDo() {
        run(WINDOW_LIMITED, FLOOD, 3);
        backlog = Width.Backlog.OF_PARTITIONS;
        assertThat(run(WINDOW_LIMITED, FLOOD, 10)).containsExactly(4);

        backlog = Width.Backlog.WITH_CONNECTIONS_TO_SPARE;

        assertThat(run(WINDOW_LIMITED, FLOOD, 10)).containsExactly(4, 2, 1);
        assertThat(width.usesLargeRequests()).isTrue();
    }

    @Test
    void aPauseInAFloodDoesNotMakeUselessConnectionsLookGood() {
        for (int burst = 0; burst < 20; burst++) {
            run(BROKER_LIMITED, FLOOD, 1);
            nowNanos += 4000 * MILLISECOND;
            assertThat(run(BROKER_LIMITED, FLOOD, 3)).contains(1);
            assertThat(run(BROKER_LIMITED, FLOOD, 2)).contains(1);
        }
    }

    @Test
    void connectionsThatGainedNothingDoNotKeepTheNextFloodFromLargeRequests() {
        run(BROKER_LIMITED, FLOOD, 40);
        run(BROKER_LIMITED, MEGABYTE / 2, 2);
        assertThat(width.usesLargeRequests()).isFalse();

        run(BROKER_LIMITED, FLOOD, 1);

        assertThat(width.usesLargeRequests()).isTrue();
    }

    @Test
    void fullRequestsBecomeLargeBeforeAnyIsAnsweredUnlessTheBrokerIsFastOrThrottles() {
        width.onRequestsFull(MEGABYTE, 2 * MILLISECOND, nowNanos);
        assertThat(width.usesLargeRequests()).isFalse();

        width.onRequestsFull(MEGABYTE, latencyNanos, nowNanos);
        assertThat(width.usesLargeRequests()).isTrue();

        width.onThrottled(nowNanos);
        width.onRequestsFull(MEGABYTE, latencyNanos, nowNanos);
        assertThat(width.usesLargeRequests()).isFalse();
    }

    @Test
    void neitherAFastBrokerNorALinkCloseToTimingOutIsWidened() {
        for (long millis : List.of(2L, 5000L)) {
            latencyNanos = millis * MILLISECOND;
            assertThat(run(WINDOW_LIMITED, FLOOD, 60)).containsExactly(1);
            assertThat(width.usesLargeRequests()).isFalse();
        }
    }

    /** Offers so many bytes per latency, and returns the numbers of connections in the order in which they were used. */
    private List<Integer> run(ToLongFunction<Width> capacity, long offeredBytes, int seconds) {
        List<Integer> used = new ArrayList<>(List.of(width.connections()));
        for (long endNanos = nowNanos + seconds * 1000 * MILLISECOND; nowNanos < endNanos; ) {
            nowNanos += latencyNanos;
            long possibleBytes = capacity.applyAsLong(width);
            width.onAnswered(
                    Math.min(offeredBytes, possibleBytes),
                    offeredBytes > possibleBytes ? backlog : Width.Backlog.NONE,
                    latencyNanos,
                    nowNanos);
            if (used.get(used.size() - 1) != width.connections()) used.add(width.connections());
        }
        return used;
    }
}
