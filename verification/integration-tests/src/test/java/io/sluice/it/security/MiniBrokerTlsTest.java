package io.sluice.it.security;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.Api;
import io.sluice.broker.MiniBroker;
import io.sluice.producer.KafkaProducer;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.StringSerializer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MiniBrokerTlsTest {
    @TempDir
    Path folder;

    @Test
    void aRotatedCertificateServesTheNextConnectionAndLargeRecordsSurviveACut() throws Exception {
        Credential authority = Credential.authority("authority");
        Credential first = authority.issue("first");
        Credential second = authority.issue("second");
        Path identity = Files.writeString(folder.resolve("client.pem"), first.certificatePem() + first.keyPem());
        String large = "0123456789".repeat(90_000);
        try (MiniBroker broker = MiniBroker.builder()
                        .advertisedHost("localhost")
                        .mutualTls(authority.issue("localhost").context(authority))
                        .start();
                var producer = KafkaProducer.builder(broker.bootstrapServers())
                        .set("security.protocol", "SSL")
                        .set("ssl.truststore.certificates", authority.certificatePem())
                        .set("ssl.keystore.type", "PEM")
                        .set("ssl.keystore.location", identity.toString())
                        .build(new StringSerializer(), new StringSerializer())) {
            broker.createTopic("orders", 1);
            producer.send(new ProducerRecord<>("orders", "small")).join();

            Files.writeString(identity, second.certificatePem() + second.keyPem());
            broker.onNext(Api.PRODUCE).cutRequest();
            producer.send(new ProducerRecord<>("orders", large)).join();
            broker.denyTopic("CN=first", "orders");
            producer.send(new ProducerRecord<>("orders", "as the second")).join();

            assertThat(broker.values("orders")).isEqualTo(List.of("small", large, "as the second"));
            broker.denyTopic("CN=second", "orders");
            assertThat(producer.send(new ProducerRecord<>("orders", "denied"))
                            .handle((metadata, failure) -> failure)
                            .join())
                    .hasMessageContaining("orders");
        }
    }

    @Test
    void aPlaintextProducerLoadsNoSecurityCode() throws Exception {
        try (MiniBroker broker = MiniBroker.start()) {
            broker.createTopic("orders", 1);
            Path settings = Files.writeString(
                    folder.resolve("plain.properties"), "bootstrap.servers=" + broker.bootstrapServers());

            String classes = Talkative.run("-verbose:class", folder, List.of("orders", settings.toString()));

            assertThat(broker.values("orders")).hasSize(1);
            assertThat(classes.lines()
                            .filter(line -> line.matches(
                                    ".*(internal\\.(security|tls|sasl)\\.|sun\\.security\\.ssl\\.|nanojson).*")))
                    .isEmpty();
            assertThat(classes).contains("BrokerConnection");
        }
    }
}
