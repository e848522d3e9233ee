/**
 * Kafka's framing of gzip, snappy, lz4 and zstd, around each codec's own library. A compressor is used by one thread
 * at a time, and touches only the arrays that it is given. Start at {@link io.sluice.compression.internal.Codec}.
 */
package io.sluice.compression.internal;
