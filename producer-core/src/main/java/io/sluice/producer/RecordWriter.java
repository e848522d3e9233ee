package io.sluice.producer;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Writes records that are already bytes to one topic, and allocates nothing for each. In place of a future, each record
 * gets a number: 0, 1, 2 and so on. One thread at a time may use a writer; a producer may have any number of them.
 *
 * <pre>{@code
 * try (RecordWriter out = producer.writer("orders", listener)) {
 *     out.write(key, value);
 *     out.timestamp(millis).header("source", source).value(buffer, 0, length).write();
 * }
 * }</pre>
 *
 * <p>The methods that return this writer describe the next record only. Each {@code write} or {@code tryWrite} starts
 * afresh, however it ends. Leave a key or value unchanged until its record is written; it may be reused once that returns.
 *
 * <p>Partitioning, transactions, metrics and the producer's promises apply as for {@link Producer#send}.
 */
public interface RecordWriter extends AutoCloseable {
    /** What {@code tryWrite} returns in place of a number when the record would have to wait. */
    long FULL = -1;

    /** Sets the key and value, either of which may be null, and then does as {@link #write()}. */
    long write(byte @Nullable [] key, byte @Nullable [] value);

    /** Sets the key and value, either of which may be null, and then does as {@link #tryWrite()}. */
    long tryWrite(byte @Nullable [] key, byte @Nullable [] value);

    /**
     * Hands the record over and returns its number. It waits where {@code send} would. A record that is refused has a
     * number too, and the listener hears of it on this thread before this returns.
     *
     * @throws IllegalStateException if the writer or its producer is closed, or a transaction is needed and not open
     * @throws TransactionException if the open transaction can no longer commit
     */
    long write();

    /**
     * Like {@link #write()}, but returns {@link #FULL} where that would wait. The record then has no number and no outcome,
     * and neither halts a gapless partition nor spoils a transaction.
     */
    long tryWrite();

    /** Sets the key to a slice of an array. Unset, it is null. */
    RecordWriter key(byte[] bytes, int offset, int length);

    /** Sets the key to a buffer's remaining bytes. Its position does not move. */
    RecordWriter key(ByteBuffer bytes);

    /** Sets the value to a slice of an array. Unset, it is null. */
    RecordWriter value(byte[] bytes, int offset, int length);

    /** Sets the value to a buffer's remaining bytes. Its position does not move. */
    RecordWriter value(ByteBuffer bytes);

    /** Sets the time, in milliseconds since 1970. Unset, it is the present. */
    RecordWriter timestamp(long millis);

    /** Sets the partition. Unset, it is chosen as for {@code send}. */
    RecordWriter partition(int partition);

    /** Adds a header. The value is copied at once. */
    RecordWriter header(String name, byte @Nullable [] value);

    /**
     * Waits until the listener has heard of every record so far.
     *
     * @throws IllegalStateException inside a callback or a listener
     * @throws InterruptException if the thread is interrupted
     */
    void flush();

    /** Refuses new records and, unless inside a callback or a listener, does as {@link #flush()}. The producer stays open. */
    @Override
    void close();
}
