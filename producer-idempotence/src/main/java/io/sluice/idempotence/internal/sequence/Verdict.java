package io.sluice.idempotence.internal.sequence;

/** What to do with a batch after an attempt. */
public enum Verdict {
    /** It is in the log. */
    ACKNOWLEDGE,
    /** Back off, then send it again. */
    RESEND,
    /** As {@link #RESEND}, and the leader may have moved. */
    REFRESH_AND_RESEND,
    /** It was refused only because of a batch before it: send it again when its turn comes. */
    RESEND_IN_TURN,
    /** It is too large: replace it with smaller batches of the same records. */
    SPLIT_TO_FIT,
    /** Replace it with its halves, to get a bad record on its own. */
    BISECT,
    /** Fail the records that the broker named, and replace it with a batch of the others. */
    DROP_NAMED_RECORDS,
    /** Fail it: another attempt would end the same way. */
    FAIL,
    /** Fail it: another attempt might do, but {@code retries} allows none. */
    OUT_OF_RETRIES,
    /** Fail it and everything else: the cluster will take nothing more from this producer. */
    FAIL_PRODUCER,
    /** It was given up while in flight, and has its outcome already. */
    IGNORE
}
