package io.sluice.producer.hazards;

import static io.sluice.broker.Api.PRODUCE;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.producer.PartitionStatus;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** With {@code linger.ms} unset. The clock stands still here, so a batch that lingers never leaves. */
class LingerTest extends Story {
    @Test
    void aLoneRecordDoesNotWaitEvenIfNoOneWaitsOnItsFuture() {
        startAndWriteFirst();
        clock.stop();

        for (int i = 1; i <= 3; i++) assertThat(sendAndWaitUnseen()).isEqualTo(i);
    }

    @Test
    void aCallerThatWaitsUnseenLingersEverMoreRarely() {
        startAndWriteFirst();
        clock.stop();
        int lingered = 0;

        for (int i = 0; i < 500; i++) {
            var future = send("a");
            skip(Duration.ZERO);
            if (inFlight() == 0 && queuedRecords() > 0) {
                lingered++;
                producer.flush();
            }
            await("it arrives", future::isDone);
        }

        assertThat(lingered).isBetween(1, 6);
    }

    @Test
    void aSteadyStreamBatches() {
        startAndWriteFirst();
        clock.stop();
        long requestsBefore = broker.requestCount(PRODUCE);

        for (int i = 0; i < 500; i++) {
            send("a");
            skip(Duration.ofMillis(1).dividedBy(4));
        }
        producer.flush();

        assertThat(broker.requestCount(PRODUCE) - requestsBefore)
                .as("a request for about 20 records")
                .isLessThan(50);
    }

    @Test
    void aLingerThatIsSetIsAlwaysWaitedOut() {
        startAndWriteFirst("linger.ms=5");
        clock.stop();

        var future = send("a");
        skip(Duration.ofMillis(4));
        assertThat(inFlight()).isZero();
        assertThat(future).isNotDone();

        skip(Duration.ofMillis(1));
        await("it arrives", future::isDone);
    }

    /** As Spring's template does, with a future of its own. */
    private long sendAndWaitUnseen() {
        CompletableFuture<Long> own = new CompletableFuture<>();
        producer.send(record(ORDERS, 0, "a"), (metadata, failure) -> own.complete(metadata.offset()));
        return own.join();
    }

    private long queuedRecords() {
        return producer.partitionStatus().stream()
                .mapToLong(PartitionStatus::queuedRecords)
                .sum();
    }
}
