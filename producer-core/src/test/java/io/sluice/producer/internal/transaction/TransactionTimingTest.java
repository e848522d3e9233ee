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
    void theWaitForMarkersIsLearntAndThenCostsFewRequestsAndLittleTime() {
        for (int i = 0; i < 10; i++) nextTransaction(30);
        requests = 0;

        for (int i = 0; i < 100; i++) assertThat(nextTransaction(30)).isLessThan(38 * MILLISECOND);

        assertThat(requests).isLessThan(170);
    }

    @Test
    void oneStalledMarkerHardlySlowsTheNextTransactions() {
        for (int i = 0; i < 10; i++) nextTransaction(2);
        requests = 0;

        nextTransaction(5000);

        assertThat(requests).isLessThan(80);
        assertThat(nextTransaction(2)).isLessThan(8 * MILLISECOND);
    }

    @Test
    void aClusterThatBecomesFasterIsFollowedWithinTwentyTransactions() {
        for (int i = 0; i < 10; i++) nextTransaction(30);
        for (int i = 0; i < 20; i++) nextTransaction(3);

        assertThat(nextTransaction(3)).isLessThan(5 * MILLISECOND);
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

    /** Returns how long after the last transaction's end the coordinator accepted the next. */
    private long nextTransaction(int markerMillis) {
        long endedNanos = nowNanos;
        wait.onTransactionEnded(endedNanos);
        while (true) {
            nowNanos = wait.endNanos();
            requests++;
            if (nowNanos - endedNanos >= markerMillis * MILLISECOND) break;
            wait.onBusy(nowNanos);
        }
        wait.onAccepted(nowNanos);
        return nowNanos - endedNanos;
    }
}
