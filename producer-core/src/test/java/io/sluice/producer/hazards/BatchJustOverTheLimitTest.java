package io.sluice.producer.hazards;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A topic whose limit lies between a batch that it has taken and one that is a few bytes larger. */
class BatchJustOverTheLimitTest extends Story {
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void noLaterRecordOvertakesTheRefusedBatch(boolean idempotent) {
        broker.configureTopic(ORDERS, "max.message.bytes", "20120");
        start(LONG_LINGER, "enable.idempotence=" + idempotent);
        sendAll("a".repeat(10_000), "b".repeat(10_000));
        producer.flush();
        broker.leader(ORDERS, 0).freeze();

        var refused = sendAll("c".repeat(10_050), "d".repeat(10_050));
        producer.flush(Duration.ZERO);
        await("the batch has left", () -> inFlight() > 0);
        var later = sendAll("x", "y".repeat(17_000)); // A record of a new size seals its batch.
        await(
                "the later batch has had its chance",
                () -> producer.partitionStatus().get(0).queuedRecords() == 4);
        skip(Duration.ofSeconds(1));
        broker.leader(ORDERS, 0).thaw();
        producer.flush();

        assertThat(offsets(refused)).containsExactly(2L, 3L);
        assertThat(offsets(later)).containsExactly(4L, 5L);
    }
}
