package io.sluice.producer.hazards;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The simulation fails each allocation in turn. Here the heap really is full, for the JDK's own code too. */
class FullHeapTest extends Story {
    @ParameterizedTest
    @ValueSource(strings = {"none", "lz4"})
    void everyAcceptedRecordGetsItsOutcomeAndCloseReturns(String codec, @TempDir Path folder) throws Exception {
        String[] counts = ChildJvm.run(
                        System.getProperty("java.home"),
                        folder,
                        List.of("-Xmx32m"),
                        FullHeap.class,
                        broker.bootstrapServers(),
                        codec)
                .split(" ");

        assertThat(counts[1]).as("outcomes").isEqualTo(counts[0]);
    }
}
