package io.sluice.differential;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class DifferentialTest {
    /** Each has found a fault: see docs/differential.md. */
    private static final List<Long> SEEDS = LongStream.of(
                    12, 69, 79, 143, 191, 254, 259, 273, 393, 402, 412, 514, 567, 591, 598, 625)
            .boxed()
            .toList();

    private static final int AT_ONCE = 6;

    @Test
    void sluiceDoesNoWorseThanApachesProducer() {
        PairedRun.warmUp();

        assertThat(new DifferentialRunner(System.out).failuresOf(SEEDS, AT_ONCE))
                .isEmpty();
    }

    @Test
    void aSeedAlwaysGivesTheSameStory() {
        for (long seed = 0; seed < 1000; seed++) {
            assertThat(StoryGenerator.from(seed))
                    .hasToString(StoryGenerator.from(seed).toString());
        }
    }
}
