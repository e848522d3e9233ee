package io.sluice.producer;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.producer.PartitionStatus.WaitingFor;
import java.time.Duration;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class PartitionStatusTest {
    @Test
    void aStatusThatNamesNoWaitGetsTheOneThatItsOtherFieldsImply() {
        Optional<Node> leader = Optional.of(new Node(0, "localhost", 9092));

        assertThat(waitOf(leader, 0)).isEqualTo(WaitingFor.NOTHING);
        assertThat(waitOf(leader, 1)).isEqualTo(WaitingFor.ANSWER);
        assertThat(waitOf(Optional.empty(), 1)).isEqualTo(WaitingFor.METADATA);
    }

    private static WaitingFor waitOf(Optional<Node> leader, long records) {
        TopicPartition partition = new TopicPartition("orders", 0);
        return new PartitionStatus(partition, leader, records, 0, 0, Duration.ZERO, Optional.empty(), false)
                .waitingFor();
    }
}
