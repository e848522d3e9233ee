/**
 * Turns serialized records into batches, on the callers' threads. Compressing, splitting, and assigning the records that
 * waited for metadata may run on the helper thread. It uses routing, memory and completion, and speaks to the Sender only
 * through {@code SenderSignals}. Read {@code RecordAccumulator} first, then {@code PartitionQueue}.
 */
package io.sluice.producer.internal.accumulator;
