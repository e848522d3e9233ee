package io.sluice.producer.internal.preflight;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.producer.internal.config.Settings;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RefusalsTest {
    private final Map<String, Object> given = new LinkedHashMap<>(Map.of("bootstrap.servers", "localhost:9092"));

    @Test
    void eachFaultIsListedOnceAndTheConstructorNamesTheFirst() {
        given.put("bootstrap.servers", "no port");
        given.put("batch.size", "large");
        given.put("transactional.id", "orders");
        given.put("acks", "1");
        given.put("delivery.timeout.ms", "10");
        given.put("request.timeout.ms", "20");
        given.put("topic.a.batch.size", "100");
        given.put("topic.b.compression.type", "rar");

        List<String> refusals = Refusals.of(given);

        assertThat(refusals)
                .satisfiesExactly(
                        each -> assertThat(each).contains("for bootstrap.servers"),
                        each -> assertThat(each).contains("for batch.size"),
                        each -> assertThat(each).contains("for topic.b.compression.type"),
                        each -> assertThat(each).contains("transactional.id needs idempotence"),
                        each -> assertThat(each).contains("for delivery.timeout.ms"));
        assertThatThrownBy(() -> Settings.parse(given)).hasMessage(refusals.get(0));
    }

    @Test
    void judgingASpoolDoesNotOpenIt(@TempDir Path folder) {
        given.put("spool.dir", folder.resolve("spool").toString());

        assertThat(Refusals.of(given)).isEmpty();
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void theAdapterTakesOverALoginButNotTheTrustStoreBesideIt() {
        given.put("security.protocol", "SASL_SSL");
        given.put("sasl.mechanism", "AWS_MSK_IAM");
        given.put("metric.reporters", "com.shop.Reporter");
        assertThat(Refusals.of(given)).hasSize(2);
        assertThat(AdapterShare.refusals(given, given)).isEmpty();

        given.put("ssl.truststore.location", "missing.jks");
        assertThat(AdapterShare.refusals(given, given))
                .singleElement()
                .asString()
                .contains("missing.jks");

        given.put("ssl.engine.factory.class", "com.shop.Engines");
        assertThat(AdapterShare.refusals(given, given)).isEmpty();
    }
}
