package io.sluice.producer.simulation;

import io.sluice.producer.DeliveryException;
import io.sluice.producer.OffsetListener;
import io.sluice.producer.RecordMetadata;
import io.sluice.producer.RecordWriter;
import io.sluice.producer.TopicPartition;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A {@link RecordWriter} whose listener turns numbers back into records, so that the same checks serve as for futures. */
final class SimulatedWriter implements OffsetListener {
    private final World world;
    private final History history;
    private final SimulatedProducer producer;
    private final RecordWriter writer;
    private final Map<Long, SentRecord> byNumber = new HashMap<>();

    /** The record inside {@code tryWrite}, whose refusal comes before its number does. */
    private @Nullable SentRecord writing;

    private int uncountedOffsets;

    SimulatedWriter(World world, History history, SimulatedProducer producer, Scenario.Topic topic) {
        this.world = world;
        this.history = history;
        this.producer = producer;
        this.writer = Heap.repeatUntilItFits(() -> producer.writer(topic.name(), this));
    }

    /** Returns false if the record was handed back, for lack of room. */
    boolean tryWrite(SentRecord sent, byte[] value, @Nullable Long timestamp) {
        if (sent.header != null) Heap.repeatUntilItFits(() -> writer.header(History.HEADER, sent.header));
        if (sent.partition != null) writer.partition(sent.partition);
        if (timestamp != null) writer.timestamp(timestamp);
        writing = sent;
        try {
            long number = writer.tryWrite(sent.key, value);
            if (number == RecordWriter.FULL) return false;
            Promises.require(byNumber.put(number, sent) == null, "A writer used a number twice", sent);
            sent.makeOwnFuture();
            return true;
        } finally {
            writing = null;
        }
    }

    @Override
    public void onOffset(long number, int partition, long offset) {
        uncountedOffsets++;
        onOutcome(number, partition, offset, null);
    }

    @Override
    public void onWritten(int count) {
        if (count != uncountedOffsets) world.complain("A writer counted " + count + " records of " + uncountedOffsets);
        uncountedOffsets = 0;
    }

    @Override
    public void onFailed(long number, DeliveryException failure) {
        onOutcome(number, failure.partition(), -1, failure);
    }

    void checkAllCounted() {
        Promises.require(uncountedOffsets == 0, "A writer never counted some records", uncountedOffsets);
    }

    private void onOutcome(long number, int partition, long offset, @Nullable DeliveryException failure) {
        SentRecord sent = byNumber.getOrDefault(number, writing);
        if (sent == null) {
            world.complain("A writer told of number " + number + ", which no record has");
            return;
        }
        var metadata = new RecordMetadata(new TopicPartition(sent.topic.name(), partition), offset, -1, -1, -1);
        history.onOutcome(producer, sent, metadata, failure);
        sent.completeOwnFuture();
    }
}
