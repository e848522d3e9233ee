package io.sluice.producer.hazards;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.producer.PartitionStatus.WaitingFor;
import org.junit.jupiter.api.Test;

/** A follower that stops copying one partition, while it stays in the in-sync set. */
class SlowFollowerTest extends Story {
    private static final String CLICKS = "clicks";

    @Test
    void theLeadersOtherPartitionsGoOnAndTheSlowOneIsWrittenOnce() {
        useNodes(2);
        broker.createTopic(CLICKS, 3); // Node 0 leads partitions 0 and 2.
        start();
        send(CLICKS, 0, "first").join();
        send(CLICKS, 2, "first").join();
        broker.holdReplication(CLICKS, 0, 1);

        var held = send(CLICKS, 0, "held");
        await(
                "the partition is kept apart",
                () -> producer.partitionStatus().stream()
                        .anyMatch(status -> status.waitingFor() == WaitingFor.SLOW_REPLICA));
        send(CLICKS, 2, "free").join();
        assertThat(held).isNotDone();
        broker.resumeReplication(CLICKS, 0, 1);

        assertThat(held.join().offset()).isOne();
        assertThat(broker.values(CLICKS, 0)).containsExactly("first", "held");
        assertThat(broker.node(0).connectionCount()).isLessThanOrEqualTo(2);
    }
}
