/**
 * The spool as a log: appending, finding and reading records, recovering after a crash, and freeing the disk.
 *
 * <p>Every call blocks, and belongs to the producer's disk thread. It touches nothing but the disk that it is handed.
 * Read {@link io.sluice.spool.internal.log.Spool} first.
 */
package io.sluice.spool.internal.log;
