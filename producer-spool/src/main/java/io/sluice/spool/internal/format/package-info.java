/**
 * Format 1 of a spool's segments, which {@code docs/spool.md} lays out. Every later release must read it.
 *
 * <p>It holds no state and belongs to no thread. It reads through a disk, and writes nothing. Read {@link
 * io.sluice.spool.internal.format.Entry} first.
 */
package io.sluice.spool.internal.format;
