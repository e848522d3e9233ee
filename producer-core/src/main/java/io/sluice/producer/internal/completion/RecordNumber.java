package io.sluice.producer.internal.completion;

import io.sluice.producer.DeliveryException;
import io.sluice.producer.RecordMetadata;
import io.sluice.producer.TopicPartition;
import java.util.Objects;

/** The recipient of a writer's record. A writer has one, and moves it on to each record. */
public final class RecordNumber implements Recipient {
    private final WriterOutcomes writer;
    private long number;

    private boolean isKept;
    private boolean failed;

    public RecordNumber(WriterOutcomes writer, long number) {
        this.writer = writer;
        this.number = number;
    }

    /** One that stands for a single record, and is never moved on. */
    public static RecordNumber kept(WriterOutcomes writer, long number) {
        RecordNumber kept = new RecordNumber(writer, number);
        kept.isKept = true;
        return kept;
    }

    public long value() {
        return number;
    }

    /** Moves on to the next record, and returns the number of the last. */
    public long advance() {
        return number++;
    }

    /** Undoes {@link #advance}, for a record that was not taken after all. */
    public void takeBack() {
        number--;
    }

    /** Counts a refused record as told if it has not been, because its {@code write} throws instead. */
    public void giveUp() {
        if (!failed) {
            failed = true;
            writer.count(1);
        }
    }

    @Override
    public int bookkeepingBytes() {
        return NumberList.ENTRY_BYTES;
    }

    @Override
    public boolean hasRoomIn(BatchRecipients batch) {
        NumberList found = batch.numbersOf(writer);
        return found != null && found.hasRoomFor(number);
    }

    /** All but the smallest segments come from the writer's pool. */
    @Override
    public int roundRoom(int records) {
        return records > WriterOutcomes.POOLED_SEGMENT_RECORDS / 16 ? WriterOutcomes.POOLED_SEGMENT_RECORDS : records;
    }

    @Override
    public void makeRoomIn(BatchRecipients batch, int records) {
        NumberList found = batch.numbersOf(writer);
        if (found != null && found.canHold(number)) {
            found.makeRoom(records);
        } else {
            batch.numbers = new NumberList(writer, number, records, batch.numbers);
        }
    }

    @Override
    public void join(BatchRecipients batch) {
        Objects.requireNonNull(batch.numbersOf(writer)).add(batch.takePosition(), number);
    }

    @Override
    public RecordNumber keepFor(RecordOwner owner) {
        return keptAs(number);
    }

    /** The recipient of one earlier record of the same writer, or this if it stands for a single record already. */
    public RecordNumber keptAs(long earlierNumber) {
        return isKept ? this : kept(writer, earlierNumber);
    }

    @Override
    public void fail(TopicPartition partition, RecordFailure failure) {
        if (!failed) {
            DeliveryException exception = failure.toException(partition);
            failed = true;
            writer.tellFailed(number, exception);
        }
    }

    @Override
    public RecordMetadata describe(TopicPartition partition) {
        return RecordFailure.anyRecordOf(partition);
    }
}
