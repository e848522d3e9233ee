package io.sluice.cli.internal.produce;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SizeLimitsTest {
    @Test
    void aFileGetsASmallBufferAndWholeBatches() {
        Map<String, Object> settings = new HashMap<>(Map.of("acks", "1"));

        SizeLimits.addDefaults(settings);

        assertThat(settings).isEqualTo(Map.of("acks", "1", "buffer.memory", 8_388_608, "batch.size", 262_144));
    }

    @ParameterizedTest
    @ValueSource(strings = {"buffer.memory", "batch.size", "max.request.size", "Message.Max.Bytes"})
    void aSizeOfTheUsersIsNotUndercut(String name) {
        Map<String, Object> settings = new HashMap<>(Map.of(name, "20000000"));

        SizeLimits.addDefaults(settings);

        assertThat(settings).isEqualTo(Map.of(name, "20000000"));
    }
}
