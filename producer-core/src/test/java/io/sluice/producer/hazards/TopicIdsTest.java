package io.sluice.producer.hazards;

import static io.sluice.broker.Api.PRODUCE;
import static io.sluice.broker.Api.TXN_OFFSET_COMMIT;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.producer.ConsumerGroupMetadata;
import io.sluice.producer.OffsetAndMetadata;
import io.sluice.producer.TopicPartition;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The newest requests name topics by id, and a topic that is created again has a new one. */
class TopicIdsTest extends Story {
    /** Only a request that carries the old id is refused, so the count of requests shows which kind was sent. */
    @ParameterizedTest
    @CsvSource({"13, 1, true", "12, 1, false", "13, 0, false"})
    void recordsReachATopicThatWasCreatedAgain(int produceVersion, String acks, boolean isRefusedAtFirst) {
        broker.capVersion(PRODUCE, produceVersion);
        start("acks=" + acks);
        send("old").join();
        broker.awaitRecords(ORDERS, 1);
        long before = broker.requestCount(PRODUCE);

        recreate(ORDERS);
        send("new").join();

        broker.awaitRecords(ORDERS, 1);
        assertThat(log()).containsExactly("new");
        assertThat(broker.requestCount(PRODUCE) - before > 1).isEqualTo(isRefusedAtFirst);
    }

    @Test
    void offsetsReachAConsumedTopicThatWasCreatedAgain() {
        broker.createTopic("input", 1);
        start("transactional.id=copier");
        producer.initTransactions();
        commitOffset(7);

        recreate("input");
        long before = broker.requestCount(TXN_OFFSET_COMMIT);
        commitOffset(2);

        assertThat(broker.requestCount(TXN_OFFSET_COMMIT) - before)
                .as("the old id was tried first")
                .isGreaterThan(1);
    }

    private void commitOffset(long offset) {
        producer.inTransaction(() -> producer.sendOffsetsToTransaction(
                Map.of(new TopicPartition("input", 0), new OffsetAndMetadata(offset)),
                new ConsumerGroupMetadata("readers")));
        await(
                "the offset counts",
                () -> broker.committedOffset("readers", "input", 0).orElse(-1) == offset);
    }

    private void recreate(String topic) {
        broker.deleteTopic(topic);
        broker.createTopic(topic, 1);
    }
}
