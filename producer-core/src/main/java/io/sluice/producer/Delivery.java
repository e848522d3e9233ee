package io.sluice.producer;

/** What is known about whether a failed record reached the log. */
public enum Delivery {
    /** The record is not in the log and never will be. Sending it again cannot duplicate it. */
    NOT_WRITTEN,

    /** An attempt may have reached the log, or may still. Sending the record again can duplicate it. */
    MAYBE_WRITTEN
}
