import org.jspecify.annotations.NullMarked;

/** Producer ids, epochs, sequences and transactions: decisions only, with no buffer, thread, socket or clock. */
@NullMarked
module io.sluice.idempotence {
    requires static transitive org.jspecify;
    requires transitive io.sluice.protocol;

    exports io.sluice.idempotence.internal.sequence to
            io.sluice.producer;
    exports io.sluice.idempotence.internal.transaction to
            io.sluice.producer;
}
