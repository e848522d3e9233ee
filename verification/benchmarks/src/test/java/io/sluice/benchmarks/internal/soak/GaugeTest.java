package io.sluice.benchmarks.internal.soak;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class GaugeTest {
    @Test
    void slowLeakIsGrowth() {
        assertThat(Gauge.SOCKETS.grew(List.of(2L, 2L, 2L, 2L, 2L, 3L, 3L, 3L))).isTrue();
    }

    @Test
    void lateSpikeIsNot() {
        assertThat(Gauge.SOCKETS.grew(List.of(2L, 2L, 2L, 2L, 2L, 2L, 2L, 4L))).isFalse();
    }
}
