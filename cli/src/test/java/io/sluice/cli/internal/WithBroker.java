package io.sluice.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.broker.MiniBroker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A mini-broker with the one-partition topic {@code t}, and a folder. */
abstract class WithBroker {
    final MiniBroker broker = MiniBroker.start();

    @TempDir
    Path folder;

    @BeforeEach
    void createTopic() {
        broker.createTopic("t", 1);
    }

    @AfterEach
    void stopBroker() {
        broker.close();
    }

    String[] line(String command, String... more) {
        return Stream.concat(Stream.of(command, "-b", broker.bootstrapServers(), "-t", "t"), Stream.of(more))
                .toArray(String[]::new);
    }

    Run produce(String input, String... more) {
        return Run.of(input.getBytes(UTF_8), line("produce", more));
    }

    String file(String name, String text) throws IOException {
        return Files.writeString(folder.resolve(name), text).toString();
    }

    /** Each record as {@code key|value}, then its headers if it has any. */
    List<String> stored() {
        return broker.records("t").stream()
                .map(record -> record.keyText() + "|" + record.valueText()
                        + (record.headers().isEmpty() ? "" : record.headers()))
                .toList();
    }
}
