package io.sluice.producer.internal.log;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LogThrottleTest {
    @Test
    void eachSubjectIsDueOnceAMinuteHoweverOftenItComes() {
        LogThrottle throttle = new LogThrottle();

        List<String> logged = IntStream.range(0, 150)
                .boxed()
                .flatMap(second -> List.of("first", "second", "late").stream()
                        .filter(subject -> !subject.equals("late") || second >= 45)
                        .filter(subject -> throttle.isDue(subject, SECONDS.toNanos(second)))
                        .map(subject -> subject + " " + second))
                .toList();

        assertThat(logged)
                .containsExactly(
                        "first 0",
                        "second 0",
                        "late 45",
                        "first 60",
                        "second 60",
                        "late 105",
                        "first 120",
                        "second 120");
    }
}
