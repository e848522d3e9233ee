package io.sluice.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.MiniBroker;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SendFileTest {
    private final MiniBroker broker = MiniBroker.start();

    @TempDir
    Path folder;

    @AfterEach
    void stopBroker() {
        broker.close();
    }

    private String file(byte[] content) throws IOException {
        return Files.write(folder.resolve("lines.txt"), content).toString();
    }

    private static String succeeding(String... args) {
        return Console.of(() -> assertThat(SendFile.run(args)).isTrue());
    }

    private static String failing(String... args) {
        return Console.of(() -> assertThat(SendFile.run(args)).isFalse());
    }

    @Test
    void startsAMiniBrokerUnlessGivenAnAddress() throws IOException {
        assertThat(succeeding(file("a\nb\n".getBytes(UTF_8)))).contains("Lines acknowledged: 2");
    }

    @ParameterizedTest(name = "{index}")
    @ValueSource(strings = {"one\ntwö\n", "one\ntwö", "\uFEFFone\r\ntwö\r\n", "one\rtwö\r", "\none\n \n\ntwö\n\n"})
    void sendsTheSameLinesHoweverTheyWereSaved(String text) throws IOException {
        String printed = succeeding(file(text.getBytes(UTF_8)), broker.bootstrapServers(), "notes");

        assertThat(printed).contains("notes-0: 2, at offsets 0 to 1");
        assertThat(broker.values("notes")).containsExactly("one", "twö");
    }

    @Test
    void saysWhatWentWrongAndHowFarItGot() throws IOException {
        String address = broker.bootstrapServers();

        assertThat(failing(folder.resolve("absent").toString(), address)).contains("absent does not exist");
        assertThat(failing(file("twö".getBytes(StandardCharsets.UTF_16)), address))
                .contains("save it as UTF-8");
        assertThat(failing(file(("a\n" + "x".repeat(2_000_000)).getBytes(UTF_8)), address))
                .contains("over 1 MiB", "Lines acknowledged: 1");
        assertThat(failing(file("\na".getBytes(UTF_8)), address, "no spaces")).contains("line 2 failed", "no spaces");
        assertThat(failing(file("a".getBytes(UTF_8)), "no-port")).contains("host:port");
    }
}
