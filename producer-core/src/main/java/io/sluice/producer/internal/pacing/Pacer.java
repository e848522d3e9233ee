package io.sluice.producer.internal.pacing;

import java.util.concurrent.TimeUnit;

/**
 * Times the Produce requests of one connection, so that each arrives as the broker becomes free.
 *
 * <p>Kafka serves one request of a connection at a time. A request that is sent earlier only waits at the broker, closed
 * to the records that come meanwhile. A request's latency therefore has two parts: the <em>round trip</em>, which requests
 * can spend side by side, and the <em>service time</em>, which they spend in turn. The next request should leave one round
 * trip before the last one's answer is expected.
 *
 * <p>Every answer measures the service time, given the round trip. The round trip is measured now and then with a
 * <em>pair</em>: one request on an empty connection, and a second close behind it. The first takes both parts, and the
 * second is answered one service time later. On a broker that works on several requests at once, the time that they
 * share counts as round trip, which gives the right pace there too.
 */
public final class Pacer {
    /** The next request must wait for an answer. */
    public static final long AFTER_AN_ANSWER = Long.MAX_VALUE;

    /** A selector cannot time a shorter wait. */
    private static final long TIMER_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    /** A pair costs some latency, so pairs become rarer while they agree. */
    private static final int MIN_REQUESTS_BETWEEN_PAIRS = 4;

    private static final int MAX_REQUESTS_BETWEEN_PAIRS = 256;

    /** If the round trip shrinks, requests queue at the broker in its place, and their latency shows no change. */
    private static final int MAX_REQUESTS_BETWEEN_PAIRS_WHILE_OVERLAPPING = 16;

    /** On a long link a pair costs a round trip with no requests, and the in-flight limit sets the pace anyway. */
    private static final int REQUESTS_BETWEEN_PAIRS_ON_A_LONG_LINK = 4096;

    /** One pause of the broker delays every request in flight. A longer run of unusual latencies is a change. */
    private static final int UNUSUAL_ANSWERS_FOR_A_CHANGE = 7;

    private enum Pair {
        NOT_DUE,
        AWAITS_EMPTY_CONNECTION,
        FIRST_SENT,
        BOTH_SENT,
        FIRST_ANSWERED
    }

    private final int maxInFlight;
    private final LastThree roundTrips = new LastThree();
    private final LastThree serviceTimes = new LastThree();
    private long roundTripNanos;
    private long serviceNanos;
    private int inFlight;
    private long lastSentNanos;
    private long lastAnswerNanos;
    private long pauseEndNanos;

    private Pair pair = Pair.AWAITS_EMPTY_CONNECTION;
    private long latencyAloneNanos;
    private int requestsBetweenPairs = MIN_REQUESTS_BETWEEN_PAIRS;
    private int requestsUntilPair;
    private boolean isLongLink;
    private long usualLatencyNanos;

    /** How many answers in a row were late or, if negative, early. */
    private int unusualAnswers;

    public Pacer(int maxInFlight) {
        this.maxInFlight = maxInFlight;
    }

    public long roundTripNanos() {
        return roundTripNanos;
    }

    /** The middle one of the last three samples, where {@link #roundTripNanos} is the least. */
    public long medianRoundTripNanos() {
        return roundTrips.median();
    }

    public long serviceNanos() {
        return serviceNanos;
    }

    /** How long a request takes that waits for no other; zero until one has been answered. */
    public long latencyNanos() {
        return roundTripNanos + serviceNanos;
    }

    /** When the next request should leave. It may be in the past, or {@link #AFTER_AN_ANSWER}. */
    public long nextRequestNanos() {
        if (inFlight == 0) {
            return pauseEndNanos;
        }
        if (pair == Pair.FIRST_SENT) {
            return lastSentNanos + serviceNanos / 3; // Early enough to wait at the broker, but with some records.
        }
        if (pair == Pair.AWAITS_EMPTY_CONNECTION || !mayOverlap(inFlight)) {
            return AFTER_AN_ANSWER;
        }
        // Requests that leave in a bunch would use up the in-flight limit, and later records would wait a round trip.
        long evenGapNanos = inFlight < 2 ? 0 : latencyNanos() / maxInFlight - TIMER_NANOS;
        long brokerFreeNanos = lastAnswerNanos + inFlight * serviceNanos - roundTripNanos;
        return Math.max(Math.max(pauseEndNanos, brokerFreeNanos), lastSentNanos + Math.max(serviceNanos, evenGapNanos));
    }

    /**
     * Whether the broker has enough to do, so that even full batches should wait for an answer. Where requests cannot overlap,
     * one behind the one that is served keeps it busy. More would only fix their contents early.
     */
    public boolean isBrokerSupplied() {
        return !mayOverlap(1) && inFlight >= (pair == Pair.AWAITS_EMPTY_CONNECTION ? 1 : 2);
    }

    /**
     * Counts a request as in flight.
     *
     * @param wasHeld whether it had to wait for {@link #nextRequestNanos}. While none does, the estimates cost nothing if
     *     they are wrong, so no pair is spent on them.
     */
    public void onSent(boolean wasHeld, long nowNanos) {
        if (pair == Pair.NOT_DUE && wasHeld && --requestsUntilPair <= 0) {
            pair = Pair.AWAITS_EMPTY_CONNECTION;
        }
        if (pair == Pair.AWAITS_EMPTY_CONNECTION && inFlight == 0) {
            pair = Pair.FIRST_SENT;
        } else if (pair == Pair.FIRST_SENT) {
            pair = Pair.BOTH_SENT;
        }
        inFlight++;
        lastSentNanos = nowNanos;
    }

    /** Hears that the oldest request in flight has been answered. */
    public void onAnswered(long sentNanos, long nowNanos) {
        long latencyNanos = nowNanos - sentNanos;
        inFlight--;
        switch (pair) {
            case FIRST_SENT, BOTH_SENT -> {
                latencyAloneNanos = latencyNanos;
                usualLatencyNanos = isLongLink || usualLatencyNanos == 0 ? latencyNanos : usualLatencyNanos;
                pair = pair == Pair.BOTH_SENT ? Pair.FIRST_ANSWERED : Pair.NOT_DUE;
                requestsUntilPair = MIN_REQUESTS_BETWEEN_PAIRS;
            }
            case FIRST_ANSWERED -> endPair(sentNanos, nowNanos);
            case NOT_DUE -> {
                // Full batches are queued behind another request on purpose, and so take two service times.
                boolean wasQueued = !mayOverlap(1) && sentNanos < lastAnswerNanos;
                watchForChange(wasQueued ? latencyNanos / 2 : latencyNanos);
            }
            case AWAITS_EMPTY_CONNECTION -> {}
        }
        roundTripNanos = Math.min(roundTripNanos, latencyNanos);
        boolean isFirst = serviceTimes.isEmpty();
        serviceTimes.add(nowNanos - Math.max(sentNanos + roundTripNanos, lastAnswerNanos));
        serviceNanos = isFirst ? serviceTimes.median() : (serviceNanos + serviceTimes.median()) / 2;
        lastAnswerNanos = nowNanos;
    }

    /** Keeps batches open until then, for the sake of {@link WaitingCallers}. */
    public void pauseUntil(long endNanos) {
        pauseEndNanos = endNanos;
    }

    /** Hears that a request in flight will get no answer, because its connection has closed. */
    public void onUnanswered() {
        inFlight--;
        pair = Pair.AWAITS_EMPTY_CONNECTION;
    }

    /** Service times vary. If the round trip is short beside them, waiting for an answer costs less than guessing. */
    private boolean mayOverlap(int requests) {
        return roundTripNanos >= TIMER_NANOS && 4 * roundTripNanos >= (4L * requests - 1) * serviceNanos;
    }

    private void endPair(long secondSentNanos, long nowNanos) {
        pair = Pair.NOT_DUE;
        if (lastAnswerNanos - secondSentNanos < latencyAloneNanos / 2) {
            return; // The second left so late that it says little about the broker.
        }
        // If the second took no longer than the first, it did not wait, and the gap between the answers is our own.
        boolean waited = nowNanos - secondSentNanos > latencyAloneNanos + latencyAloneNanos / 16;
        long sampleNanos = Math.max(0, latencyAloneNanos - (waited ? nowNanos - lastAnswerNanos : 0));
        if (Math.abs(sampleNanos - roundTripNanos) > latencyAloneNanos / 3) {
            requestsUntilPair = 0;
        } else {
            requestsBetweenPairs = Math.min(MAX_REQUESTS_BETWEEN_PAIRS, 4 * requestsBetweenPairs);
            requestsUntilPair = requestsBetweenPairs;
        }
        // Too long a round trip would build a queue at the broker, which is worse than too short a one.
        roundTrips.add(sampleNanos);
        if (Math.abs(roundTrips.least() - roundTripNanos) > latencyAloneNanos / 3) {
            serviceTimes.clear();
        }
        roundTripNanos = roundTrips.least();
        isLongLink = requestsUntilPair > 0 && 4 * roundTripNanos > 3 * latencyAloneNanos;
        if (isLongLink) {
            requestsUntilPair = REQUESTS_BETWEEN_PAIRS_ON_A_LONG_LINK;
        } else if (mayOverlap(1)) {
            requestsUntilPair = Math.min(requestsUntilPair, MAX_REQUESTS_BETWEEN_PAIRS_WHILE_OVERLAPPING);
        }
    }

    /** The answers alone cannot tell which part of the latency has changed, so a change calls for new pairs. */
    private void watchForChange(long latencyNanos) {
        long excessNanos = latencyNanos - usualLatencyNanos;
        if (4 * excessNanos > usualLatencyNanos || (isLongLink && 5 * serviceNanos > latencyNanos)) {
            unusualAnswers = Math.max(0, unusualAnswers) + 1;
        } else if (4 * excessNanos < -usualLatencyNanos) {
            unusualAnswers = Math.min(0, unusualAnswers) - 1;
        } else {
            unusualAnswers = 0;
            usualLatencyNanos += excessNanos / 16;
        }
        if (Math.abs(unusualAnswers) == UNUSUAL_ANSWERS_FOR_A_CHANGE) {
            unusualAnswers = 0;
            usualLatencyNanos = latencyNanos();
            requestsBetweenPairs = 1;
            requestsUntilPair = 0;
        }
    }
}
