/**
 * Chooses a record's partition: by its key's hash, or by sticking to one for a while. It runs on the callers' threads,
 * and sees the accumulator only through {@code PartitionLoad}. Read {@code Routes} first.
 */
package io.sluice.producer.internal.routing;
