package io.sluice.producer.internal.completion;

import io.sluice.producer.RecordMetadata;
import io.sluice.producer.TopicPartition;

/** Who is told one record's outcome: its future, or a writer's listener under the record's number. */
public interface Recipient {
    /** What keeping this in a batch takes of {@code buffer.memory}. */
    int bookkeepingBytes();

    boolean hasRoomIn(BatchRecipients batch);

    /** How many records like this one it is best to make room for at once, when so many are wished. */
    default int roundRoom(int records) {
        return records;
    }

    /** Makes room for {@code records} like this one. It may run out of memory, and has then changed nothing. */
    void makeRoomIn(BatchRecipients batch, int records);

    /** Takes the next position in a batch that has room. */
    void join(BatchRecipients batch);

    /** Returns a recipient that can be kept outside a batch, while its record waits for metadata. */
    Recipient keepFor(RecordOwner owner);

    /** Tells of a failure outside any batch, on this thread. It may be repeated if it runs out of memory. */
    void fail(TopicPartition partition, RecordFailure failure);

    /**
     * Whether the callback of a refused record, which runs on the sending thread, may block there as that thread may.
     * Apache's can: Streams sends the record to its dead-letter topic from there.
     */
    default boolean mayBlockIfRefused() {
        return false;
    }

    /** The record as a failure names it. */
    RecordMetadata describe(TopicPartition partition);
}
