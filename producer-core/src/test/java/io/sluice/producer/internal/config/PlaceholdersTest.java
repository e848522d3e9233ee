package io.sluice.producer.internal.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PlaceholdersTest {
    private static final String STOCK = "org.apache.kafka.common.config.provider.";

    @TempDir
    Path folder;

    @BeforeEach
    void writeSecrets() throws IOException {
        Files.writeString(folder.resolve("secrets.properties"), "user=ann\r\npassword=$1${env:PATH}\r\n");
        Files.writeString(folder.resolve("token"), "hunter2\n");
    }

    private String[] withProviders(String... pairs) {
        Stream<String> providers = Stream.of(
                "config.providers=file, dir,env",
                "config.providers.file.class=" + STOCK + "FileConfigProvider",
                "config.providers.dir.class=" + STOCK + "DirectoryConfigProvider",
                "config.providers.env.class=" + STOCK + "EnvVarConfigProvider ");
        return Stream.concat(providers, Stream.of(pairs))
                .map(pair -> pair.replace("HERE", folder.toString()))
                .toArray(String[]::new);
    }

    @Test
    void areFilledInAnywhereInAValueAndOnlyOnce() {
        Settings settings = Given.settings(withProviders(
                "my.login=${file:HERE/secrets.properties:user}/${file:HERE/secrets.properties:password} ${vault:a:b} ${x}",
                "my.path=${env:PATH}",
                "client.rack=${dir:HERE:token}"));

        assertThat(settings.originals())
                .containsEntry("my.login", "ann/$1${env:PATH} ${vault:a:b} ${x}")
                .containsEntry("my.path", System.getenv("PATH"));
        assertThat(settings.get(RoutingSettings.CLIENT_RACK)).isEqualTo("hunter2");
    }

    @ParameterizedTest
    @CsvSource({
        "${env:SLUICE_NEVER_SET},no such variable",
        "${file:HERE/secrets.properties:nobody},no such key",
        "${file:HERE/absent:user},does not exist",
        "${file:user},expected a path",
        "${env:PATH,} is missing",
        "${file:${env:PATH}:user},another placeholder",
        "${dir:HERE/inner:../token},a file in that directory"
    })
    void oneThatCannotBeFilledIsAnError(String placeholder, String cause) {
        assertThat(Given.refusal(withProviders("sasl.password=hunter2" + placeholder)))
                .contains("sasl.password", cause)
                .doesNotContain("hunter2");
    }

    @Test
    void aFilesLastLineBreakIsNoPartOfItsSecret() {
        Settings settings =
                Given.settings(withProviders("sasl.jaas.config=M required password=\"${dir:HERE:token}\";"));

        assertThat(settings.get(SecuritySettings.SASL_JAAS_CONFIG)).isEqualTo("M required password=\"hunter2\";");
    }

    @Test
    void aProvidersLimitsHold() {
        assertThat(Given.refusal(withProviders(
                        "config.providers.dir.param.allowed.paths=HERE/inner", "my.key=${dir:HERE/inner/..:token}")))
                .contains("allowed.paths");
        assertThat(Given.refusal(
                        withProviders("config.providers.env.param.allowlist.pattern=KAFKA_.*", "my.key=${env:PATH}")))
                .contains("allowlist.pattern");
    }

    @Test
    void whatAProviderSuppliedIsNotShownWhenItIsWrong() {
        assertThat(Given.refusal(withProviders("linger.ms=${dir:HERE:token}")))
                .contains("linger.ms", "${dir:")
                .doesNotContain("hunter2");
    }

    @Test
    void aProviderNeedsAClassThatWeKnow() {
        assertThat(Given.refusal("config.providers=vault")).contains("config.providers.vault.class is not set");
        assertThat(Given.refusal("config.providers=vault", "config.providers.vault.class=com.example.Vault"))
                .contains("com.example.Vault", "kafka-adapter");
    }
}
