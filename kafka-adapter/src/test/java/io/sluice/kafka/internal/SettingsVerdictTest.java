package io.sluice.kafka.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.kafka.common.config.provider.FileConfigProvider;
import org.apache.kafka.common.config.types.Password;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SettingsVerdictTest {
    @Test
    void apachesOwnTypesAndPluginsAreAccepted() {
        String jaas = "org.apache.kafka.common.security.plain.PlainLoginModule required username=a password=b;";

        assertThat(SettingsVerdict.refusals(Map.of(
                        "bootstrap.servers", "localhost:9092",
                        "client.id", "",
                        "metric.reporters", "com.shop.Reporter",
                        "security.protocol", "SASL_PLAINTEXT",
                        "sasl.mechanism", "PLAIN",
                        "sasl.jaas.config", new Password(jaas))))
                .isEmpty();
    }

    @Test
    void everyRefusalIsListedWithoutWhatAProviderSupplied(@TempDir Path folder) throws IOException {
        Path values = Files.writeString(folder.resolve("values"), "password=hunter2");

        assertThat(SettingsVerdict.refusals(Map.of(
                        "bootstrap.servers", "localhost:9092",
                        "config.providers", "file",
                        "config.providers.file.class", FileConfigProvider.class.getName(),
                        "spool.sync", "${file:" + values + ":password}",
                        "partitioner.rack.aware", "true")))
                .satisfiesExactly(
                        each -> assertThat(each).contains("for spool.sync").doesNotContain("hunter2"),
                        each -> assertThat(each).contains("client.rack"));
    }
}
