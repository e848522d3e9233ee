package io.sluice.producer;

/** A {@link WriteListener} that also hears where each record was written. That still allocates nothing. */
public interface OffsetListener extends WriteListener {
    /** Comes before the {@link #onWritten} that counts the record. The offset is -1 where a future's would be. */
    void onOffset(long number, int partition, long offset);
}
