package io.sluice.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Test;

/** What {@code check} says of a file of settings, before it turns to the cluster. */
class CheckSettingsTest extends WithBroker {
    private static final String OF_AN_APPLICATION = """
            key.serializer=com.shop.OrderKeySerializer
            interceptor.classes=com.shop.Tracing
            metric.reporters=com.shop.Reporter
            metrics.context.team=orders
            """;

    @Test
    void everyRefusedSettingIsListed() throws IOException {
        String file = file("producer.properties", """
                acks=most
                linger.ms=soon
                partitioner=crc
                compression.level=13
                partitioner.rack.aware=true
                metric.reporters=com.shop.Reporter
                security.protocol=SASL_SSL
                ssl.truststore.location=missing.jks
                sasl.mechanism=PLAIN
                """);

        Run run = Run.of(line("check", "-F", file)).expect(2);

        assertThat(run.err())
                .contains("for acks", "for linger.ms", "partitioner is", "compression.level is", "needs client.rack")
                .contains("for metric.reporters", "missing.jks", "PLAIN needs a username", "8 refusals");
    }

    @Test
    void theAgentTakesWhatOnlyApachesClassesCanRun() throws IOException {
        String file = file("producer.properties", OF_AN_APPLICATION);

        assertThat(Run.of(line("check", "-F", file)).expect(2).err()).contains("metric.reporters", "--as-agent");
        assertThat(Run.of(line("check", "-F", file, "--as-agent")).expect(0).out())
                .contains("would switch this producer", "max.request.size");
    }

    @Test
    void theAgentDoesNotTranslateWhatWasWrittenForKcat() {
        Run.of("check", "--offline", "-X", "linger.ms=0.5").expect(0);

        assertThat(Run.of("check", "--offline", "--as-agent", "-X", "linger.ms=0.5", "-X", "sluice.enabled=no")
                        .expect(2)
                        .err())
                .contains("for linger.ms", "sluice.enabled is no", "would not switch");
    }

    @Test
    void aLoginByTheApplicationsClassesIsAcceptedButNotTried() throws IOException {
        String file = file("producer.properties", """
                security.protocol=SASL_SSL
                sasl.mechanism=AWS_MSK_IAM
                sasl.jaas.config=com.cloud.IamLoginModule required;
                sasl.client.callback.handler.class=com.cloud.IamHandler
                """);

        assertThat(Run.of(line("check", "-F", file, "--as-agent")).expect(0).out())
                .contains("would switch this producer", "the cluster is not checked")
                .doesNotContain("TCP");
    }

    @Test
    void onlyValuesFromTheApplicationsOwnProvidersAreLeftUnchecked() throws IOException {
        String values = file("values.properties", "acks=most\n");
        String file = file("producer.properties", """
                config.providers=file,vault
                config.providers.file.class=org.apache.kafka.common.config.provider.FileConfigProvider
                config.providers.vault.class=com.shop.VaultProvider
                linger.ms=${vault:kafka:linger}
                """);

        assertThat(Run.of("check", "-F", file, "--as-agent", "--offline")
                        .expect(0)
                        .out())
                .contains("linger.ms is not checked");
        assertThat(Run.of("check", "-F", file, "--as-agent", "--offline", "-X", "acks=${file:" + values + ":acks}")
                        .expect(2)
                        .err())
                .contains("for acks");
    }

    @Test
    void aSecretFromAProviderIsNeverQuoted() throws IOException {
        String values = file("values.properties", "password=hunter2\n");
        String file = file("producer.properties", """
                config.providers=file
                config.providers.file.class=org.apache.kafka.common.config.provider.FileConfigProvider
                linger.ms=${file:%s:password}
                """.formatted(values));

        assertThat(Run.of("check", "-F", file, "--as-agent", "--offline")
                        .expect(2)
                        .err())
                .contains("for linger.ms")
                .doesNotContain("hunter2");
    }

    @Test
    void offlineNeedsNoAddressAndStillWarns() {
        assertThat(Run.of("check", "--offline", "--strict", "-X", "acks=1")
                        .expect(1)
                        .out())
                .contains("set acks=all");
        assertThat(Run.of("check", "--offline", "-t", "t").expect(2).err()).contains("--offline");
    }
}
