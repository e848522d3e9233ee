package io.sluice.producer.hazards;

import static io.sluice.broker.Api.PRODUCE;
import static io.sluice.producer.Delivery.NOT_WRITTEN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.producer.Reason;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** What the log and the failures say of a broker that throttles or keeps hanging up. */
class ConnectionTroubleTest extends Story {
    @Test
    void aLongThrottleIsNamedInTheLogAndInEveryFailure() {
        startAndWriteFirst();
        try (CapturedLog log = new CapturedLog()) {
            broker.onNext(PRODUCE).throttle(Duration.ofHours(2));
            send("a").join();
            var record = send("b");
            var unassigned = send("clicks", 0, "c");
            var health = producer.checkHealth();
            producer.partitionStatus(); // returns once the Sender has taken all three

            skip(DELIVERY_TIMEOUT);

            String throttle = "throttled this producer for 7200000 ms";
            assertThat(assertFailed(record, Reason.TIMED_OUT, NOT_WRITTEN)).hasMessageContaining(throttle);
            assertThat(assertFailed(unassigned, Reason.TIMED_OUT, NOT_WRITTEN)).hasMessageContaining(throttle);
            assertThatThrownBy(health::join)
                    .hasMessageContaining(throttle)
                    .hasMessageNotContaining("No broker answered");
            assertThat(log.lines())
                    .filteredOn(line -> line.contains("BrokerConnection"))
                    .singleElement()
                    .asString()
                    .contains("WARN", throttle, "quota");
        }
    }

    @Test
    void aConnectionThatKeepsDroppingIsLoggedOnceAMinute() {
        startAndWriteFirst();
        try (CapturedLog log = new CapturedLog()) {
            for (int drop = 0; drop < 10; drop++) {
                broker.onNext(PRODUCE).disconnect();
                send("a").join();
            }
            skip(Duration.ofMinutes(1));
            broker.onNext(PRODUCE).disconnect();
            send("b").join();

            assertThat(log.lines())
                    .satisfiesExactly(
                            line -> assertThat(line).contains("WARN", "Lost the connection"),
                            line -> assertThat(line).contains("INFO", "answers again"),
                            line -> assertThat(line).contains("WARN", "Lost the connection", "9 more"),
                            line -> assertThat(line).contains("INFO", "answers again"));
        }
    }
}
