/**
 * Lets the producers of one JVM share a {@code spool.dir}. Each gets a log of its own there, and sends the records of logs
 * whose producers are gone.
 *
 * <p>It runs on the threads that make and close producers, and on one thread per producer. Read {@link
 * io.sluice.producer.internal.spooldir.SpoolDirectory} first.
 */
package io.sluice.producer.internal.spooldir;
