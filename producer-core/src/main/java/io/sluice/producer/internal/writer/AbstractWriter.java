package io.sluice.producer.internal.writer;

import io.sluice.producer.InterruptException;
import io.sluice.producer.RecordWriter;
import io.sluice.producer.WriteListener;
import io.sluice.producer.internal.accumulator.SerializedRecord;
import io.sluice.producer.internal.completion.RecordNumber;
import io.sluice.producer.internal.completion.WriterOutcomes;
import io.sluice.producer.internal.routing.Routes;
import io.sluice.protocol.internal.record.RecordEncoder;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What both kinds of writer do alike: describe the next record, number it, and wait for the outcomes. */
abstract class AbstractWriter implements RecordWriter {
    static final long NO_TIMESTAMP = -1;

    private static final byte[] EMPTY = {};

    final WriterOutcomes outcomes;
    final RecordNumber number;
    final SerializedRecord record;

    private final WriterHost host;

    // Where the bytes of a buffer that has no array are copied to.
    private byte[] keyCopy = EMPTY;
    private byte[] valueCopy = EMPTY;

    private boolean closed;

    AbstractWriter(WriteListener listener, WriterHost host) {
        this.host = host;
        this.outcomes = new WriterOutcomes(Objects.requireNonNull(listener, "listener"));
        this.number = new RecordNumber(outcomes, 0);
        this.record = new SerializedRecord(number);
        record.setTimestamp(NO_TIMESTAMP);
    }

    /** Accepts or refuses {@link #record}, clears it, and returns its number or {@link #FULL}. */
    abstract long submit(boolean mayWait);

    abstract void clearHeaders();

    @Override
    public final long write(byte @Nullable [] key, byte @Nullable [] value) {
        setKeyAndValue(key, value);
        return write(true);
    }

    @Override
    public final long tryWrite(byte @Nullable [] key, byte @Nullable [] value) {
        setKeyAndValue(key, value);
        return write(false);
    }

    @Override
    public final long write() {
        return write(true);
    }

    @Override
    public final long tryWrite() {
        return write(false);
    }

    @Override
    public final RecordWriter key(byte[] bytes, int offset, int length) {
        record.setKey(bytes, Objects.checkFromIndexSize(offset, length, bytes.length), length);
        return this;
    }

    @Override
    public final RecordWriter key(ByteBuffer bytes) {
        if (bytes.hasArray()) {
            return key(bytes.array(), bytes.arrayOffset() + bytes.position(), bytes.remaining());
        }
        keyCopy = copy(bytes, keyCopy);
        return key(keyCopy, 0, bytes.remaining());
    }

    @Override
    public final RecordWriter value(byte[] bytes, int offset, int length) {
        record.setValue(bytes, Objects.checkFromIndexSize(offset, length, bytes.length), length);
        return this;
    }

    @Override
    public final RecordWriter value(ByteBuffer bytes) {
        if (bytes.hasArray()) {
            return value(bytes.array(), bytes.arrayOffset() + bytes.position(), bytes.remaining());
        }
        valueCopy = copy(bytes, valueCopy);
        return value(valueCopy, 0, bytes.remaining());
    }

    @Override
    public final RecordWriter timestamp(long millis) {
        if (millis < 0) {
            throw new IllegalArgumentException("The timestamp is " + millis + "; give milliseconds since 1970");
        }
        record.setTimestamp(millis);
        return this;
    }

    @Override
    public final RecordWriter partition(int partition) {
        if (partition < 0) {
            throw new IllegalArgumentException("The partition is " + partition + ", but they are numbered from 0");
        }
        record.setPartition(partition);
        return this;
    }

    @Override
    public final void flush() {
        if (host.isInsideCallback()) {
            throw new IllegalStateException(
                    "A writer's flush() cannot be used inside a callback, where it could wait for ever; do it on another thread");
        }
        try {
            if (!outcomes.hasTold(number.value())) {
                host.endLinger();
                outcomes.awaitTold(number.value());
            }
        } catch (InterruptedException interrupted) {
            throw new InterruptException("Interrupted while waiting; the records are still on their way", interrupted);
        }
    }

    @Override
    public final void close() {
        closed = true;
        if (!host.isInsideCallback()) {
            flush();
        }
        outcomes.dropSpareSegments();
    }

    /** Forgets what was said of the last record, and lets go of the caller's arrays. */
    final void clear() {
        setKeyAndValue(null, null);
        record.setPartition(Routes.ANY_PARTITION);
        record.setTimestamp(NO_TIMESTAMP);
        clearHeaders();
    }

    private void setKeyAndValue(byte @Nullable [] key, byte @Nullable [] value) {
        record.setKey(key, 0, RecordEncoder.lengthOf(key));
        record.setValue(value, 0, RecordEncoder.lengthOf(value));
    }

    private long write(boolean mayWait) {
        if (closed) {
            throw new IllegalStateException("The writer is closed; get a new one from the producer");
        }
        return submit(mayWait);
    }

    private static byte[] copy(ByteBuffer bytes, byte[] reused) {
        byte[] copy =
                reused.length >= bytes.remaining() ? reused : new byte[Math.max(bytes.remaining(), 2 * reused.length)];
        bytes.get(bytes.position(), copy, 0, bytes.remaining());
        return copy;
    }
}
