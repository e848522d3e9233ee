package io.sluice.spool.internal.log;

/** Bytes of a segment that are not what was written. */
public record Damage(String file, long offset, long bytes) {}
