package io.sluice.differential;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class DifferentialTest {
    private static final List<Long> SEEDS = LongStream.range(0, 16).boxed().toList();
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
