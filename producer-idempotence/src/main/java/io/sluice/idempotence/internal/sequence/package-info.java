/**
 * Sequence numbers, epochs and doubt: whether a batch is resent, split, renumbered or failed. Decisions only, made on the
 * Sender thread; nothing here touches a buffer, socket or clock. Read {@code PartitionSequencer} first.
 */
package io.sluice.idempotence.internal.sequence;
