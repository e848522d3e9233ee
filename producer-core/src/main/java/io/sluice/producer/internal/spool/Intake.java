package io.sluice.producer.internal.spool;

import io.sluice.producer.internal.completion.RecordFailure;
import io.sluice.spool.internal.log.Spool;
import java.util.List;

/** Where the spool's new batches come from, and who hears what became of them. */
public interface Intake {
    /** A sealed batch on its way to the disk. Its bytes stay valid until {@code unpin} has run, which happens once. */
    record Sealed(Spool.Arrival arrival, Runnable unpin) {}

    /** Takes the batches that are due, up to about so many bytes, in the order in which they must be stored. */
    List<Sealed> take(int maxBytes, long nowNanos);

    /**
     * Hears about the batches that it gave last: the first so many are stored, and no byte of the others is.
     *
     * @param whyFull why the others are not
     */
    void onStored(int batches, String whyFull, long nowNanos);

    /** The spool can do nothing more. The batches that it was given last may or may not be stored. */
    void onFailed(RecordFailure failure, long nowNanos);
}
