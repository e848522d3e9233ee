package io.sluice.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.sluice.broker.MiniBroker;
import io.sluice.broker.StoredRecord;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.message.BinaryMessageDecoder;
import org.junit.jupiter.api.Test;

class ExamplesTest {
    private static String run(Consumer<String[]> main, String... args) {
        return Console.of(() -> main.accept(args));
    }

    @Test
    void quickStart() {
        assertThat(run(QuickStart::main)).containsPattern("Written to greetings, partition \\d, offset 0");
    }

    @Test
    void syncSendGoesOnAfterAFailure() {
        assertThat(run(SyncSend::main))
                .containsSubsequence(
                        "authorised is at payments-", "@0", "NOT_WRITTEN, TOO_LARGE", "captured is at", "@1");
    }

    @Test
    void asyncSend() {
        assertThat(run(AsyncSend::main)).contains("100000 acknowledged, 0 failed");
    }

    @Test
    void writeBytes() {
        try (MiniBroker broker = MiniBroker.start()) {
            broker.createTopic("readings", 1);

            assertThat(run(WriteBytes::main, broker.bootstrapServers())).contains("100000 written, 0 failed");

            StoredRecord last = broker.records("readings").get(99_999);
            assertThat(last.key()).containsExactly(0, 0, 0, 99);
            assertThat(ByteBuffer.wrap(last.value()).getLong()).isEqualTo(99_999);
            assertThat(last.headerText("unit")).isEqualTo("celsius");
        }
    }

    @Test
    void reactorStream() {
        assertThat(run(ReactorStream::main)).contains("1000000 acknowledged, 0 failed", "Threads waited 0 ns");
    }

    @Test
    void aSpoolSurvivesAnOutageAndACrash() {
        assertThat(Console.of(() ->
                        assertThatCode(() -> SurviveACrash.main(new String[0])).doesNotThrowAnyException()))
                .contains("Each is in the log once, in order: true");
    }

    @Test
    void customPartitioner() {
        assertThat(run(CustomPartitioner::main))
                .contains("urgent-1 went to partition 0", "urgent-4 went to partition 0")
                .containsPattern("routine-2 went to partition [12]")
                .containsPattern("routine-3 went to partition [12]");
    }

    @Test
    void onlyAcksAllSurvivesTheLeadersDeath() {
        assertThat(run(AcksLevels::main))
                .contains(
                        "acks=0: 1000 acknowledged, 500 of them lost",
                        "acks=1: 1000 acknowledged, 500 of them lost",
                        "acks=all: 1000 acknowledged, 0 of them lost");
    }

    @Test
    void acksLevelsKillsNothingOnAGivenCluster() {
        try (MiniBroker broker = MiniBroker.start()) {
            assertThat(run(AcksLevels::main, broker.bootstrapServers()))
                    .contains("acks=0: sent, with no word", "acks=1: written at", "acks=all: written at");
            assertThat(broker.awaitRecords("ledger", 3)).hasSize(3);
        }
    }

    @Test
    void jsonValues() {
        try (MiniBroker broker = MiniBroker.start()) {
            run(JsonValues::main, broker.bootstrapServers());

            StoredRecord stored = broker.records("json-orders").get(0);
            assertThat(stored.valueText()).isEqualTo("{\"id\":\"order-1\",\"item\":\"kettle\",\"quantity\":2}");
            assertThat(stored.headerText("content-type")).isEqualTo("application/json");
        }
    }

    @Test
    void avroValues() throws IOException {
        try (MiniBroker broker = MiniBroker.start()) {
            run(AvroValues::main, broker.bootstrapServers());

            var decoder = new BinaryMessageDecoder<GenericRecord>(GenericData.get(), AvroValues.ORDER);
            GenericRecord order =
                    decoder.decode(broker.records("avro-orders").get(0).value());
            assertThat(order.get("item")).hasToString("kettle");
            assertThat(order.get("quantity")).isEqualTo(2);
        }
    }
}
