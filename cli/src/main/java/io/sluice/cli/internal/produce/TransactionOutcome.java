package io.sluice.cli.internal.produce;

/** What became of the transaction. */
enum TransactionOutcome {
    NO_TRANSACTION,
    COMMITTED,
    ABORTED,
    /** The commit was asked for, and no answer came. */
    UNKNOWN
}
