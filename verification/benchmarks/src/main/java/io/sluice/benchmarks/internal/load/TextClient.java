package io.sluice.benchmarks.internal.load;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.sluice.kafka.SluiceProducer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.jspecify.annotations.Nullable;

/** An application as most are written: Apache's API, with strings for keys and values. */
final class TextClient implements Client {
    private static final byte[] HEADER_VALUE = "4bf92f3577b34da6a3ce929d0e0e4736".getBytes(US_ASCII);

    private final Producer<String, String> producer;
    private final List<String> headerNames;

    TextClient(ClientKind kind, Workload workload) {
        var strings = new StringSerializer();
        producer = kind == ClientKind.ADAPTER
                ? new SluiceProducer<>(workload.settings(), strings, strings)
                : new KafkaProducer<>(workload.settings(), strings, strings);
        ApacheApiClient.checkThatItIs(kind, producer);
        headerNames = IntStream.range(0, workload.headers())
                .mapToObj(index -> "header-" + index)
                .toList();
        if (workload.isTransactional()) producer.initTransactions();
    }

    @Override
    public Outlet outlet(OutcomeListener listener) {
        Callback callback = (metadata, failure) -> listener.onOutcome(failure);
        return new Outlet() {
            @Override
            public Future<?> send(String topic, @Nullable Integer partition, Payloads payloads, int record) {
                return sendText(topic, partition, payloads.keyText(record), payloads.valueText(record), callback);
            }

            @Override
            public Future<?> send(String topic, @Nullable Integer partition, byte @Nullable [] key, byte[] value) {
                String keyText = key == null ? null : new String(key, US_ASCII);
                return sendText(topic, partition, keyText, new String(value, US_ASCII), callback);
            }
        };
    }

    /** Runs the sends in one transaction, and commits it. */
    void inTransaction(Runnable sends) {
        producer.beginTransaction();
        sends.run();
        producer.commitTransaction();
    }

    @Override
    public void flush() {
        producer.flush();
    }

    @Override
    public void close() {
        producer.close(Duration.ZERO);
    }

    private Future<?> sendText(
            String topic, @Nullable Integer partition, @Nullable String key, String value, Callback callback) {
        var record = new ProducerRecord<>(topic, partition, key, value);
        for (int index = 0; index < headerNames.size(); index++) {
            record.headers().add(headerNames.get(index), HEADER_VALUE);
        }
        return producer.send(record, callback);
    }
}
