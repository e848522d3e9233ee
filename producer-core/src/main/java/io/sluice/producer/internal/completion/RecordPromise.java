package io.sluice.producer.internal.completion;

/** The recipient of a record from {@code send}: one object for each record, which is also the caller's future. */
public interface RecordPromise extends Recipient {
    /** The object, which takes 48 bytes, its place in a {@link PromiseList}, and a share of a small callback. */
    int BOOKKEEPING_BYTES = 64;

    long timestampMillis();

    /** Its place in its batch. */
    int position();

    /** A waiting thread reads the owner without a lock. If it sees the former one, that passes its wait on. */
    void place(RecordOwner owner, int position);

    /** Runs the callback and completes the future. It may be repeated if it runs out of memory. */
    void succeed(WrittenRange range);

    /** The outcome as one of the SDK's futures, once the record has been accepted or refused. */
    RecordFuture future();

    @Override
    default boolean hasRoomIn(BatchRecipients batch) {
        return batch.promises.hasRoomFor(bookkeepingBytes());
    }

    @Override
    default void makeRoomIn(BatchRecipients batch, int records) {
        batch.promises.makeRoom(records, bookkeepingBytes());
    }

    @Override
    default void join(BatchRecipients batch) {
        batch.promises.add(this, bookkeepingBytes());
        place(batch, batch.takePosition());
    }

    @Override
    default Recipient keepFor(RecordOwner owner) {
        place(owner, 0);
        return this;
    }
}
