package io.sluice.agent.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.InputStream;
import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;
import org.apache.flink.connector.kafka.sink.internal.FlinkKafkaInternalProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;

/** Flink's own subclass of {@code KafkaProducer}, used as its sink does. The profile {@code frameworks} runs whole jobs. */
class FlinkProducerTest extends AgentFixture {
    @Test
    void aTransactionOutlivesItsWriterAndIsCommittedByAnother() {
        long producerId;
        short epoch;
        try (var writer = new FlinkKafkaInternalProducer<String, String>(properties(), "checkpoint-1")) {
            write(writer, "one");
            writer.commitTransaction();
            writer.setTransactionId("checkpoint-2");
            write(writer, "two");
            producerId = writer.getProducerId();
            epoch = writer.getEpoch();
            assertThat(Shop.writerOf(writer)).isEqualTo("sluice");
        }
        assertThat(broker.committedValues("orders")).containsExactly("one");

        try (var committer = new FlinkKafkaInternalProducer<String, String>(properties(), "checkpoint-2")) {
            committer.resumeTransaction(producerId, epoch);
            committer.commitTransaction();
            assertThat(Shop.writerOf(committer)).isEqualTo("sluice");
        }

        assertThat(broker.committedValues("orders")).containsExactly("one", "two");
    }

    /** Flink finds the transactions that it must abort by looking for the first id that was never used. */
    @Test
    void theEpochTellsWhetherAnIdWasUsedBefore() {
        try (var producer = new FlinkKafkaInternalProducer<String, String>(properties(), "used")) {
            producer.initTransactions();
            producer.setTransactionId("unused");
            producer.initTransactions();
            assertThat(producer.getEpoch()).isZero();

            producer.setTransactionId("used");
            producer.initTransactions();
            assertThat(producer.getEpoch()).isPositive();
        }
    }

    @Test
    void aSpoolIsRefused(@TempDir Path spool) {
        assertThatThrownBy(() -> new FlinkKafkaInternalProducer<>(properties("spool.dir", spool.toString())))
                .hasMessageContainingAll("spool.dir", "Flink");
    }

    @Test
    void aReportForetellsThat(@TempDir Path spool) {
        ConstructorHook.use(AgentOptions.read("report.only=true", new Properties(), Map.of()));
        try {
            new FlinkKafkaInternalProducer<>(properties("spool.dir", spool.toString())).close();
        } finally {
            ConstructorHook.use(AgentOptions.read("enabled=true", new Properties(), Map.of()));
        }

        assertThat(agentLines()).singleElement().asString().contains("its constructor would fail", "Flink");
    }

    @Test
    void aConnectorThatNamesAnotherOfApachesFieldsIsLeftAlone() throws Exception {
        byte[] known;
        try (InputStream in =
                FlinkKafkaInternalProducer.class.getResourceAsStream("FlinkKafkaInternalProducer.class")) {
            known = in.readAllBytes();
        }
        ClassWriter newer = new ClassWriter(0);
        new ClassReader(known).accept(newer, 0);
        newer.newConst("isTransactionV2Enabled");

        assertThat(FlinkProducerRewriter.rewrite(known)).isNotNull();
        assertThat(FlinkProducerRewriter.rewrite(newer.toByteArray())).isNull();
    }

    private static void write(FlinkKafkaInternalProducer<String, String> writer, String value) {
        writer.initTransactions();
        writer.beginTransaction();
        writer.send(new ProducerRecord<>("orders", value));
        writer.flush();
        writer.precommitTransaction();
    }

    private Properties properties(Object... pairs) {
        Properties properties = new Properties();
        properties.putAll(settings(pairs));
        return properties;
    }
}
