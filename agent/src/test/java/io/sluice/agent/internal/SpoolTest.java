package io.sluice.agent.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SpoolTest extends AgentFixture {
    @TempDir
    Path spool;

    @Test
    void oneSettingMakesAnUnchangedApplicationDurable() throws Exception {
        Map<String, Object> settings = settings("spool.dir", spool.toString());
        broker.nodes().get(0).stop();
        try (var producer = new KafkaProducer<String, String>(settings)) {
            producer.send(new ProducerRecord<>("orders", "during the outage")).get();
        }

        broker.nodes().get(0).start();
        try (var unused = new KafkaProducer<String, String>(settings)) {
            broker.awaitRecords("orders", 1);
        }

        assertThat(broker.values("orders")).containsExactly("during the outage");
    }

    @Test
    void producersShareADirectoryAndOneSendsWhatBothStored() throws Exception {
        Map<String, Object> settings = settings("spool.dir", spool.toString());
        Map<String, Object> ofBytes = settings(
                "spool.dir", spool.toString(), "client.id", "scanner", "value.serializer", ByteArraySerializer.class);
        broker.nodes().get(0).stop();
        try (var text = new KafkaProducer<String, String>(settings);
                var bytes = new KafkaProducer<String, byte[]>(ofBytes)) {
            text.send(new ProducerRecord<>("orders", "text")).get();
            bytes.send(new ProducerRecord<>("orders", "bytes".getBytes(UTF_8))).get();
        }

        broker.nodes().get(0).start();
        try (var unused = new KafkaProducer<String, String>(settings)) {
            broker.awaitRecords("orders", 2);
        }

        assertThat(broker.values("orders")).containsExactlyInAnyOrder("text", "bytes");
    }

    @Test
    void aDirectoryThatCannotBeUsedFailsTheConstructor() throws Exception {
        Path file = Files.createFile(spool.resolve("a-file"));

        assertThatThrownBy(() -> new KafkaProducer<>(settings("spool.dir", file.toString())))
                .isInstanceOf(KafkaException.class)
                .hasMessageContaining(file.toString());
    }

    @Test
    void soDoesAnySettingThatWouldHaveKeptApachesProducer() {
        String directory = spool.toString();

        assertThatThrownBy(() -> new KafkaProducer<>(settings(" Spool.Dir", directory, "spool.sync", "sometimes")))
                .hasMessageContaining("spool.sync");
        assertThatThrownBy(() -> new KafkaProducer<>(settings("spool.dir", directory, "sluice.enabled", "off")))
                .hasMessageContainingAll("spool.dir asks for a spool", "give true or false");
    }

    @Test
    void optingOutIsAllowedButLoggedAsAnError() {
        new KafkaProducer<>(settings("spool.dir", spool.toString(), "sluice.enabled", false)).close();

        assertThat(agentLines())
                .singleElement()
                .asString()
                .startsWith("ERROR Keeping Apache's producer for till, WITHOUT the spool in " + spool)
                .contains("sluice spool drain");
    }
}
