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
            TopicPartition partition = new TopicPartition(topic, failure.partition());
            var record = new RecordMetadata(partition, -1, sent.timestampMillis, sent.keyBytes, sent.valueBytes);
            outcomes.fail(sent, failure.describing(record));
        }
    }
}
