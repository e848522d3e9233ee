/**
 * The producer with {@code spool.dir}: batches go from the accumulator to the disk, which completes their futures, and
 * from the disk to the brokers, through the same Scheduler and Dispatcher as any other.
 *
 * <p>Sender thread only, but for {@code DiskWork.run} and its tasks, which the disk thread runs. It uses the accumulator, metadata and
 * connections. Without a spool none of it is loaded. Read {@link io.sluice.producer.internal.spool.Spooler} first.
 */
package io.sluice.producer.internal.spool;
