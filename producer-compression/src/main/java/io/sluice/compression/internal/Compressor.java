package io.sluice.compression.internal;

/** Compresses one batch per call and keeps its working memory between calls. One thread at a time. */
public interface Compressor extends AutoCloseable {
    /** The room that {@link #compress} needs for an input of this size. */
    int maxCompressedBytes(int sourceBytes);

    /** Writes one complete stream and returns its length. The target must have {@link #maxCompressedBytes} of room. */
    int compress(byte[] source, int sourceOffset, int sourceBytes, byte[] target, int targetOffset);

    /** Frees native memory. */
    @Override
    default void close() {}
}
