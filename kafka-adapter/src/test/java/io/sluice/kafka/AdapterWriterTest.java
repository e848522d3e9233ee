package io.sluice.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.broker.Api;
import io.sluice.broker.KafkaError;
import io.sluice.producer.DeliveryException;
import io.sluice.producer.OffsetListener;
import io.sluice.producer.RecordWriter;
import io.sluice.producer.SerializationException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.kafka.clients.producer.Partitioner;
import org.apache.kafka.clients.producer.ProducerInterceptor;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.Cluster;
import org.apache.kafka.common.KafkaException;
import org.junit.jupiter.api.Test;

/** {@link SluiceProducer#writer}, and Apache's plug-ins, which it never bypasses. */
class AdapterWriterTest extends BrokerFixture {
    private static final String PICKY = PluginTest.Picky.class.getName();

    private final List<String> heard = new CopyOnWriteArrayList<>();
    private final List<String> acknowledged = new CopyOnWriteArrayList<>();

    private final OffsetListener listener = new OffsetListener() {
        @Override
        public void onOffset(long number, int partition, long offset) {
            heard.add(number + " at " + partition + "@" + offset);
        }

        @Override
        public void onWritten(int count) {}

        @Override
        public void onFailed(long number, DeliveryException failure) {
            heard.add(number + " " + failure.reason());
        }
    };

    @Test
    void bytesGoPastTheSerializersAndKeepTheirPlaceAmongSends() {
        var producer = producer("value.serializer", EarlyFailuresTest.Flaky.class);

        try (RecordWriter out = producer.writer("orders", listener)) {
            write(out, "lost"); // which that serializer would fail
            producer.send(order("sent"));
            write(out, "written");
        }

        assertThat(broker.values("orders")).containsExactly("lost", "sent", "written");
        assertThat(heard).containsExactly("0 at 0@0", "1 at 0@2");
    }

    @Test
    void apachesInterceptorSeesItsOwnTypesAndTheListenerSluices() {
        try (RecordWriter out = shouting().writer("orders", listener)) {
            write(out.timestamp(17).header("till", "3".getBytes(UTF_8)), "paid");
            out.flush();
            broker.onNext(Api.PRODUCE).failWith(KafkaError.TOPIC_AUTHORIZATION_FAILED);
            write(out, "denied");
        }

        assertThat(broker.records("orders")).singleElement().satisfies(record -> {
            assertThat(record.valueText()).isEqualTo("PAID");
            assertThat(record.timestamp()).isEqualTo(17);
            assertThat(record.headerText("till")).isEqualTo("3");
        });
        assertThat(acknowledged).containsExactly("orders-0@0", "TopicAuthorizationException");
        assertThat(heard).containsExactly("0 at 0@0", "1 NOT_AUTHORIZED");
    }

    @Test
    void aRecordThatDoesNotFitHasNoNumberAndHaltsNothing() {
        var producer = shouting("buffer.memory", 100_000, "enable.gapless.guarantee", true);
        var held = broker.onEvery(Api.PRODUCE).hold();
        byte[] large = "X".repeat(10_000).getBytes(UTF_8);
        int accepted = 0;

        try (RecordWriter out = producer.writer("orders", listener)) {
            while (out.tryWrite(null, large) != RecordWriter.FULL) accepted++;
            assertThat(acknowledged).containsExactly("BufferExhaustedException");
            held.clear();
            assertThat(out.write(null, large)).isEqualTo(accepted);
        }

        assertThat(broker.values("orders")).hasSize(accepted + 1);
        assertThat(heard).hasSize(accepted + 1).allMatch(outcome -> outcome.contains(" at "));
    }

    @Test
    void aFilterLeavesARecordOutButAnInterceptorThatThrowsSpoilsTheTransaction() {
        var producer = producer("transactional.id", "till", "interceptor.classes", PICKY);
        producer.initTransactions();
        RecordWriter out = producer.writer("orders", listener);

        producer.beginTransaction();
        write(out, "refuse");
        write(out, "paid");
        producer.commitTransaction();
        producer.beginTransaction();
        write(out, "throw");

        assertThatThrownBy(producer::commitTransaction).isInstanceOf(KafkaException.class);
        assertThat(heard).containsExactly("0 FILTERED", "1 at 0@0", "2 INTERCEPTOR_FAILED");
        assertThat(broker.values("orders")).containsExactly("paid");
    }

    @Test
    void aPartitionerIsShownTheObjectOrElseTheArray() {
        broker.createTopic("split", 2);

        try (RecordWriter out = producer("partitioner.class", ByType.class).writer("split", listener)) {
            write(out, "text");
        }
        try (RecordWriter out = producer(
                        "partitioner.class", ByType.class, "value.serializer", EarlyFailuresTest.Flaky.class)
                .writer("split", listener)) {
            write(out, "bytes");
        }

        assertThat(broker.values("split", 0)).containsExactly("bytes");
        assertThat(broker.values("split", 1)).containsExactly("text");
    }

    @Test
    void interceptorsWhoseObjectsCannotBeRebuiltRefuseAWriter() {
        var producer = shouting("value.serializer", EarlyFailuresTest.Flaky.class);

        assertThatThrownBy(() -> producer.writer("orders", listener))
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining("Flaky");
    }

    @Test
    void bytesThatTheSerializerWouldChangeAreThrownBack() {
        RecordWriter utf8 = shouting().writer("orders", listener);
        RecordWriter utf16 = shouting("value.serializer.encoding", "UTF-16").writer("orders", listener);

        assertThatThrownBy(() -> utf8.write(null, new byte[] {-1})).isInstanceOf(SerializationException.class);
        assertThatThrownBy(() -> write(utf16, "paid")).isInstanceOf(SerializationException.class);

        assertThat(write(utf8, "paid")).isZero();
    }

    @Test
    void aClosedProducersWriterThrows() {
        var producer = shouting();
        RecordWriter out = producer.writer("orders", listener);
        producer.close();

        assertThatThrownBy(() -> write(out, "late")).isInstanceOf(IllegalStateException.class);
        assertThat(acknowledged).hasSize(1);
        assertThat(heard).isEmpty();
    }

    private SluiceProducer<String, String> shouting(Object... settingPairs) {
        List<Object> pairs = new ArrayList<>(List.of(settingPairs));
        pairs.addAll(List.of("interceptor.classes", Shouting.class.getName(), "sluice.test.diary", acknowledged));
        return producer(pairs.toArray());
    }

    private static long write(RecordWriter out, String value) {
        return out.write(null, value.getBytes(UTF_8));
    }

    public static final class Shouting implements ProducerInterceptor<String, String> {
        private List<String> diary;

        @Override
        @SuppressWarnings("unchecked")
        public void configure(Map<String, ?> configs) {
            diary = (List<String>) configs.get("sluice.test.diary");
        }

        @Override
        public ProducerRecord<String, String> onSend(ProducerRecord<String, String> record) {
            String value = record.value().toUpperCase(Locale.ROOT);
            return new ProducerRecord<>(record.topic(), null, record.timestamp(), null, value, record.headers());
        }

        @Override
        public void onAcknowledgement(RecordMetadata metadata, Exception failure) {
            diary.add(failure == null ? metadata.toString() : failure.getClass().getSimpleName());
        }

        @Override
        public void close() {}
    }

    public static final class ByType implements Partitioner {
        @Override
        public void configure(Map<String, ?> configs) {}

        @Override
        public int partition(
                String topic, Object key, byte[] keyBytes, Object value, byte[] valueBytes, Cluster cluster) {
            return value instanceof String ? 1 : 0;
        }

        @Override
        public void close() {}
    }
}
