package io.sluice.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import org.junit.jupiter.api.Test;

class ExactlyOnceTest {
    @Test
    void everyInputHasOneCommittedOutputThoughTheLogHoldsMore() {
        String printed = Console.of(
                () -> assertThatCode(() -> ExactlyOnce.main(new String[0])).doesNotThrowAnyException());

        assertThat(printed)
                .containsPattern("100 inputs; (10[1-9]|110) outputs in the log; 100 committed, 100 of them distinct");
    }
}
