package io.sluice.it.producer;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.producer.Callback;
import io.sluice.producer.Delivery;
import io.sluice.producer.DeliveryException;
import io.sluice.producer.Producer;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.RecordMetadata;
import io.sluice.realkafka.internal.Topics;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.header.Header;

/** Numbers the records that several threads send to a topic, notes each outcome, and audits them against the log. */
final class Ledger {
    enum Violation {
        LOST,
        DUPLICATED,
        REORDERED,
        NOT_ONE_OUTCOME,
        NOT_WRITTEN_BUT_IN_LOG,
        NOT_WHERE_REPORTED,
        ALTERED
    }

    private static final String HEADER = "number";

    private final String topic;
    private final List<List<Entry>> entriesByThread;
    private final Map<Integer, Long> lastOffsets = new ConcurrentHashMap<>();
    private final Queue<DeliveryException> failures = new ConcurrentLinkedQueue<>();
    private final AtomicInteger acknowledged = new AtomicInteger();

    Ledger(String topic, int threads) {
        this.topic = topic;
        entriesByThread =
                Stream.<List<Entry>>generate(ArrayList::new).limit(threads).toList();
    }

    String topic() {
        return topic;
    }

    int threads() {
        return entriesByThread.size();
    }

    /** Only one thread may use each thread number. */
    void sendNext(Producer<String, String> producer, int thread) {
        List<Entry> entries = entriesByThread.get(thread);
        int number = entries.size();
        Entry entry = new Entry();
        entries.add(entry);
        var record = new ProducerRecord<>(topic, key(number), value(thread, number));
        if (hasHeader(number)) {
            record.headers().add(HEADER, bytes("" + number));
        }
        producer.send(record, entry);
    }

    int acknowledged() {
        return acknowledged.get();
    }

    /** The offset of the last record acknowledged in a partition, or -1. */
    long lastOffset(int partition) {
        return lastOffsets.getOrDefault(partition, -1L);
    }

    List<DeliveryException> failures() {
        return List.copyOf(failures);
    }

    /** How often each promise was broken. Call it once, after the senders have ended and the producer is closed. */
    Map<Violation, Integer> audit(Topics topics) {
        Map<Violation, Integer> violations = new EnumMap<>(Violation.class);
        Map<List<Integer>, Integer> lastNumbers = new HashMap<>();
        topics.scan(topic, IsolationLevel.READ_UNCOMMITTED, record -> auditRecord(record, lastNumbers, violations));
        entriesByThread.stream().flatMap(List::stream).forEach(entry -> {
            count(violations, Violation.NOT_ONE_OUTCOME, entry.outcomes != 1);
            count(violations, Violation.LOST, entry.acknowledgement != null && entry.copies == 0);
            count(violations, Violation.DUPLICATED, entry.copies > 1);
            count(
                    violations,
                    Violation.NOT_WRITTEN_BUT_IN_LOG,
                    entry.failure == Delivery.NOT_WRITTEN && entry.copies > 0);
        });
        return violations;
    }

    String summary() {
        long maybe = failures.stream()
                .filter(failure -> failure.delivery() == Delivery.MAYBE_WRITTEN)
                .count();
        return "%s: %d acknowledged, %d NOT_WRITTEN, %d MAYBE_WRITTEN"
                .formatted(topic, acknowledged(), failures.size() - maybe, maybe);
    }

    private void auditRecord(
            ConsumerRecord<byte[], byte[]> record,
            Map<List<Integer>, Integer> lastNumbers,
            Map<Violation, Integer> violations) {
        String[] fields = new String(record.value(), UTF_8).split(":", 3);
        int thread = Integer.parseInt(fields[0]);
        int number = Integer.parseInt(fields[1]);
        Entry entry = entriesByThread.get(thread).get(number);
        entry.copies++;
        Header header = record.headers().lastHeader(HEADER);
        count(
                violations,
                Violation.ALTERED,
                !Arrays.equals(record.key(), bytes(key(number)))
                        || !Arrays.equals(record.value(), bytes(value(thread, number)))
                        || !Arrays.equals(
                                header == null ? null : header.value(), hasHeader(number) ? bytes("" + number) : null));
        RecordMetadata reported = entry.acknowledgement;
        if (reported != null) {
            Integer previous = lastNumbers.put(List.of(thread, record.partition()), number);
            count(violations, Violation.REORDERED, previous != null && previous > number);
            count(
                    violations,
                    Violation.NOT_WHERE_REPORTED,
                    reported.partition() != record.partition()
                            || reported.timestamp() != record.timestamp()
                            || (reported.hasOffset() && reported.offset() != record.offset()));
        }
    }

    private static void count(Map<Violation, Integer> violations, Violation violation, boolean happened) {
        if (happened) {
            violations.merge(violation, 1, Integer::sum);
        }
    }

    private static String key(int number) {
        return number % 5 == 0 ? null : "key-" + number % 101;
    }

    private static String value(int thread, int number) {
        return thread + ":" + number + ":" + "ab".repeat(number % 80);
    }

    private static boolean hasHeader(int number) {
        return number % 7 == 0;
    }

    private static byte[] bytes(String text) {
        return text == null ? null : text.getBytes(UTF_8);
    }

    private final class Entry implements Callback {
        private int outcomes;
        private RecordMetadata acknowledgement;
        private Delivery failure;
        private int copies;

        @Override
        public synchronized void onCompletion(RecordMetadata metadata, Exception exception) {
            outcomes++;
            if (exception == null) {
                acknowledgement = metadata;
                lastOffsets.put(metadata.partition(), metadata.offset());
                acknowledged.incrementAndGet();
            } else {
                failures.add((DeliveryException) exception);
                failure = ((DeliveryException) exception).delivery();
            }
        }
    }
}
