package io.sluice.producer.internal.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.producer.ProducerConfig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsFileTest {
    private static final String CLEAN = """
            # The test cluster
            bootstrap.servers=a:1,\\
                b:2
            sasl.password=pässwörd€
            """;

    @TempDir
    Path folder;

    private Properties load(byte[] content) throws IOException {
        return ProducerConfig.load(Files.write(folder.resolve("client.properties"), content));
    }

    static Stream<String> waysOfSaving() {
        return Stream.of(
                CLEAN,
                "\uFEFF" + CLEAN,
                CLEAN.replace("\n", "\r\n"),
                CLEAN.replace("\n", "\r"),
                CLEAN.replace("\n", " \t\n"),
                CLEAN.replace("=", " = "),
                "\n\n" + CLEAN.strip());
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource("waysOfSaving")
    void givesTheCleanFilesResult(String text) throws IOException {
        assertThat(load(text.getBytes(UTF_8)))
                .isEqualTo(Map.of("bootstrap.servers", "a:1,b:2", "sasl.password", "pässwörd€"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-16", "ISO-8859-1"})
    void anotherEncodingIsRefusedRatherThanMisread(String encoding) {
        assertThatThrownBy(() -> load(CLEAN.getBytes(encoding)))
                .hasMessageContainingAll("client.properties", "save it as UTF-8");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "client.id=orders\\\nsasl.password=hunter2",
                "ssl.ca.location=C:\\\\certs\\\r\nssl.key.password = hunter2",
                "security.protocol=SASL_SSL sasl.jaas.config=M required password=\"hunter2\";"
            })
    void aLineThatRunsOnIntoASecretIsNamedAndNotQuoted(String lines) throws IOException {
        Properties properties = load(("bootstrap.servers=a:1\n" + lines).getBytes(UTF_8));

        assertThatThrownBy(() -> Settings.parse(Settings.toMap(properties)))
                .hasMessageContaining(lines.substring(0, lines.indexOf('=')) + " runs on into")
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void otherTroubleIsNamed() {
        assertThatThrownBy(() -> load("ssl.keystore.location=C:\\users".getBytes(UTF_8)))
                .hasMessageContaining("write each \\ as \\\\");
        assertThatThrownBy(() -> load(new byte[(4 << 20) + 1])).hasMessageContaining("over 4 MiB");
        assertThatThrownBy(() -> ProducerConfig.load(folder.resolve("absent")))
                .hasMessageContaining("absent does not exist");
        assertThatThrownBy(() -> ProducerConfig.load(folder)).hasMessageContaining("Cannot read");
    }
}
