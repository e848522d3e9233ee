package io.sluice.producer;

/**
 * Hears what becomes of spooled records after their futures have succeeded, records of earlier runs included. Name it in
 * {@code spool.listeners}.
 *
 * <p>It is called under the rules for callbacks, and for each partition in order. If it throws, that is logged. Events are
 * not stored: a crash can lose the last of them, and can make the next run report the same records again.
 */
public interface SpoolListener extends Configurable, AutoCloseable {
    /** Hears of records that Kafka has acknowledged. */
    default void onDelivered(SpoolDelivery delivery) {}

    /** Hears of a record that has been moved to the dead-letter file. */
    default void onDeadLetter(DeadLetter letter) {}

    /** Called when the producer closes. */
    @Override
    default void close() {}
}
