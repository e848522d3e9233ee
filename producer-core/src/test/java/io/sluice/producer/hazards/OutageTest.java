package io.sluice.producer.hazards;

import static io.sluice.producer.Delivery.NOT_WRITTEN;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.producer.Reason;
import io.sluice.producer.RecordMetadata;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** A batch's records time out together, and our batches could gather for much longer than Apache's do. */
class OutageTest extends Story {
    private static final int RECORDS_PER_TIMEOUT = 120;
    private static final int RECORDS_IN_APACHES_BATCH = 16;

    @Test
    void oneThatOutlastsTheTimeoutFailsOnlyTheOldestRecords() {
        startAndWriteFirst();
        broker.nodes().get(0).stop();
        await("the connection is lost", () -> metric("connection-count") == 0);
        Duration interval = DELIVERY_TIMEOUT.dividedBy(RECORDS_PER_TIMEOUT);
        int late = 5;

        List<CompletableFuture<RecordMetadata>> futures = new ArrayList<>();
        for (int i = 0; i < RECORDS_PER_TIMEOUT + late; i++) {
            futures.add(send("x".repeat(1_000)));
            skip(interval);
        }
        broker.nodes().get(0).start();
        producer.flush();

        assertFailed(futures.get(0), Reason.TIMED_OUT, NOT_WRITTEN);
        assertThat(futures.stream()
                        .filter(CompletableFuture::isCompletedExceptionally)
                        .count())
                .isLessThanOrEqualTo(RECORDS_IN_APACHES_BATCH);
    }
}
