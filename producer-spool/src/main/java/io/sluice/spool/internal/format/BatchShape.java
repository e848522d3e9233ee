package io.sluice.spool.internal.format;

import io.sluice.compression.internal.Codec;

/**
 * What it takes to put a Kafka batch header in front of some encoded records, but for a producer's numbers.
 *
 * @param rawBytes the size of the records before compression
 */
public record BatchShape(Codec codec, int records, long baseTimestampMillis, long maxTimestampMillis, int rawBytes) {}
