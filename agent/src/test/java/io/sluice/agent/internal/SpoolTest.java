package io.sluice.agent.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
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
            new KafkaProducer<>(settings).close();
            assertThat(log()).contains("WITHOUT the spool", "locked by another producer");
        }

        broker.nodes().get(0).start();
        try (var unused = new KafkaProducer<String, String>(settings)) {
            broker.awaitRecords("orders", 1);
        }

        assertThat(broker.values("orders")).containsExactly("during the outage");
    }
}
