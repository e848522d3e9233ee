package io.sluice.cli.internal.produce;

import io.sluice.producer.ProducerRecord;
import java.util.concurrent.atomic.AtomicLongFieldUpdater;
import org.jspecify.annotations.Nullable;

/**
 * What is kept of a line until its record has an outcome. The reading thread fills it, and may fill it again once the
 * thread that received the outcome has freed it.
 */
final class SentLine {
    private static final long FREE = -1;
    private static final AtomicLongFieldUpdater<SentLine> NUMBER =
            AtomicLongFieldUpdater.newUpdater(SentLine.class, "number");

    String source = "";
    long line;
    Checkpoint.@Nullable Line followed;

    /** The copy for {@code --failed}. */
    @Nullable
    ProducerRecord<byte[], byte[]> held;

    int heldBytes;

    // A writer reports only a record's number and offset, so these details are kept here for the messages and totals.
    long timestampMillis;
    int keyBytes;
    int valueBytes;

    private volatile long number = FREE;

    boolean isFree() {
        return number == FREE;
    }

    boolean isFor(long recordNumber) {
        return number == recordNumber;
    }

    void takeFor(long recordNumber) {
        NUMBER.lazySet(this, recordNumber);
    }

    void free() {
        followed = null;
        held = null;
        NUMBER.lazySet(this, FREE);
    }
}
