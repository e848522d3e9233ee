package io.sluice.producer.internal.transaction;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class TransactionTimingTest {
    private static final long MILLISECOND = 1_000_000;

    private final MarkerWait wait = new MarkerWait(100 * MILLISECOND);
    private final AddPartitionsPolicy policy = new AddPartitionsPolicy();
    private long nowNanos;
    private int requests;

    @Test
    void theWaitForMarkersTakesLittleMoreThanTwoReplicationsAndAFewRequests() {
        nextTransaction(10, 10);
        requests = 0;

        assertThat(nextTransaction(10, 12)).isLessThan(26 * MILLISECOND);
        assertThat(requests).isLessThan(9);
    }

    @Test
    void aStalledMarkerDrawsFewRequestsAndDoesNotSlowTheNextTransaction() {
        nextTransaction(1, 5000);

        assertThat(requests).isLessThan(100);
        assertThat(nextTransaction(1, 1)).isEqualTo(2 * MILLISECOND);
    }

    @Test
    void oneSlowEndTxnOnAFastClusterHoldsNothingUp() {
        nextTransaction(1, 1);

        wait.onTransactionEnded(500 * MILLISECOND, nowNanos);

        assertThat(wait.endNanos()).isEqualTo(nowNanos);
        assertThat(wait.markersMayBePending(0, nowNanos + 4 * MILLISECOND)).isFalse();
    }

    @Test
    void withNoReplicasOnlyATransactionThatFollowsAtOnceExpectsMarkers() {
        wait.onTransactionEnded(MILLISECOND / 20, nowNanos);

        assertThat(wait.markersMayBePending(0, nowNanos + MILLISECOND)).isTrue();
        assertThat(wait.markersMayBePending(0, nowNanos + 2 * MILLISECOND)).isFalse();
    }

    @Test
    void markersThatAreWrittenWithinTheRoundTripCostNoRequest() {
        wait.onTransactionEnded(MILLISECOND / 20, nowNanos);

        assertThat(wait.markersMayBePending(15 * MILLISECOND, nowNanos)).isFalse();
    }

    @Test
    void withNoReplicasEachTransactionAsksAgainAtOnceFourTimesAndThenPauses() {
        for (int transaction = 0; transaction < 2; transaction++) {
            wait.onTransactionEnded(MILLISECOND / 20, nowNanos);
            for (int refusal = 0; refusal < 4; refusal++) {
                wait.onBusy(nowNanos);
                assertThat(wait.endNanos()).isEqualTo(nowNanos);
            }

            wait.onBusy(nowNanos);

            assertThat(wait.endNanos()).isEqualTo(nowNanos + MILLISECOND);
        }
    }

    @Test
    void severalLeadersMakeThisTransactionAndTheNextAddTheirPartitions() {
        policy.onAnswered(MILLISECOND);
        assertThat(policy.addsByRequest(1, false)).isFalse();
        assertThat(policy.addsByRequest(2, false)).isTrue();
        policy.onTransactionEnded();
        assertThat(policy.addsByRequest(1, false)).isTrue();
        policy.onTransactionEnded();
        assertThat(policy.addsByRequest(1, false)).isFalse();
        assertThat(policy.addsByRequest(1, true)).isTrue();
    }

    @Test
    void aDistantProducerLeavesItToTheLeaders() {
        policy.onAnswered(60 * MILLISECOND);

        assertThat(policy.addsByRequest(1, true)).isFalse();
        assertThat(policy.addsByRequest(2, true)).isFalse();
    }

    /**
     * Returns how long after the last transaction's end the coordinator accepted the next. Its last entry starts to
     * replicate with the first request after the markers.
     */
    private long nextTransaction(int replicationMillis, int markerMillis) {
        long endedNanos = nowNanos;
        long freeNanos = Long.MAX_VALUE;
        wait.onTransactionEnded(replicationMillis * MILLISECOND, endedNanos);
        for (nowNanos = wait.endNanos(); nowNanos < freeNanos; nowNanos = wait.endNanos()) {
            requests++;
            if (nowNanos - endedNanos >= markerMillis * MILLISECOND) {
                freeNanos = Math.min(freeNanos, nowNanos + replicationMillis * MILLISECOND);
            }
            wait.onBusy(nowNanos);
        }
        wait.onAccepted();
        return nowNanos - endedNanos;
    }
}
