package io.sluice.cli.internal.produce;

import io.sluice.cli.internal.input.ParsedRecord;
import io.sluice.producer.DeliveryException;
import io.sluice.producer.OffsetListener;
import io.sluice.producer.Producer;
import io.sluice.producer.RecordMetadata;
import io.sluice.producer.RecordWriter;
import io.sluice.producer.TopicPartition;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * One topic's {@link RecordWriter}, and the way back from a record's number to its line: a ring of reused
 * {@link SentLine}s. It needs no closing, since closing the producer waits for the outcomes.
 */
final class TopicWriter {
    private final String topic;
    private final Outcomes outcomes;
    private final @Nullable SentLine[] ring;

    /** Lines whose place in the ring was still taken by an earlier one. */
    private final Map<Long, SentLine> displaced = new ConcurrentHashMap<>();

    private final RecordWriter writer;
    private long nextNumber;

    /** The ring's size is a power of two. */
    TopicWriter(Producer<byte[], byte[]> producer, String topic, int ringSize, Outcomes outcomes) {
        this.topic = topic;
        this.outcomes = outcomes;
        ring = new SentLine[ringSize];
        writer = producer.writer(topic, new Listener());
    }

    /** Whether the next line's place in the ring is free. */
    boolean hasRoom() {
        SentLine occupant = ring[slotOf(nextNumber)];
        return occupant == null || occupant.isFree();
    }

    /** Returns the line to fill in for the next {@link #write}. */
    SentLine nextLine() {
        int slot = slotOf(nextNumber);
        SentLine sent = ring[slot];
        if (sent == null) {
            sent = new SentLine();
            ring[slot] = sent;
        } else if (!sent.isFree()) {
            sent = new SentLine();
        }
        return sent;
    }

    @SuppressWarnings("ReferenceEquality")
    void write(ParsedRecord record, SentLine sent) {
        sent.timestampMillis = record.timestampOrNow();
        sent.keyBytes = record.keyBytes();
        sent.valueBytes = record.valueBytes();
        sent.takeFor(nextNumber);
        if (sent != ring[slotOf(nextNumber)]) displaced.put(nextNumber, sent);
        record.describeTo(writer.timestamp(sent.timestampMillis));
        nextNumber = writer.write() + 1;
    }

    private SentLine lineOf(long number) {
        SentLine sent = ring[slotOf(number)];
        return sent != null && sent.isFor(number) ? sent : Objects.requireNonNull(displaced.remove(number));
    }

    private int slotOf(long number) {
        return (int) number & (ring.length - 1);
    }

    /** The same failure with the record's time and sizes in its message, as a future would give it. */
    private DeliveryException withDetails(DeliveryException failure, SentLine sent) {
        String message = failure.getMessage();
        String beforeExplanation = ", " + failure.reason() + ": ";
        TopicPartition partition = new TopicPartition(topic, failure.partition());
        return new DeliveryException(
                message.substring(message.indexOf(beforeExplanation) + beforeExplanation.length()),
                failure.reason(),
                failure.delivery(),
                new RecordMetadata(partition, -1, sent.timestampMillis, sent.keyBytes, sent.valueBytes),
                failure.attempts(),
                failure.brokerError().orElse(null),
                failure.getCause());
    }

    private final class Listener implements OffsetListener {
        @Override
        public void onOffset(long number, int partition, long offset) {
            outcomes.acknowledge(lineOf(number), topic, partition, offset);
        }

        @Override
        public void onWritten(int count) {
            // Each was counted with its offset.
        }

        @Override
        public void onFailed(long number, DeliveryException failure) {
            SentLine sent = lineOf(number);
            outcomes.fail(sent, withDetails(failure, sent));
        }
    }
}
