package io.sluice.producer.hazards;

import static io.sluice.broker.Api.PRODUCE;
import static io.sluice.producer.Delivery.MAYBE_WRITTEN;
import static io.sluice.producer.Delivery.NOT_WRITTEN;

import io.sluice.producer.Reason;
import org.junit.jupiter.api.Test;

/** What the simulation's failed allocations have found. */
class BreakdownTest extends Story {
    @Test
    void aBufferThatStaysFullAfterABreakdownIsNotBlamed() {
        startAndWriteFirst("buffer.memory=100000", "linger.ms=0");
        broker.onNext(PRODUCE).hold();
        var inFlight = send("x".repeat(60_000));
        await("it is sent", () -> inFlight() == 1);

        clock.throwOnSender(new OutOfMemoryError("planted"));
        producer.flush();

        assertFailed(inFlight, Reason.PRODUCER_FAILED, MAYBE_WRITTEN);
        assertFailed(producer.trySend(record(ORDERS, 0, "x".repeat(60_000))), Reason.PRODUCER_FAILED, NOT_WRITTEN);
    }
}
