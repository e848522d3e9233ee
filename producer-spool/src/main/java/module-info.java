import org.jspecify.annotations.NullMarked;

/** The spool's files: a log on local disk, with no thread, socket or clock of its own. */
@NullMarked
module io.sluice.spool {
    requires static transitive org.jspecify;
    requires transitive io.sluice.protocol;
    requires com.grack.nanojson;

    exports io.sluice.spool.internal.disk to
            io.sluice.producer,
            io.sluice.cli;
    exports io.sluice.spool.internal.envelope to
            io.sluice.cli;
    exports io.sluice.spool.internal.format to
            io.sluice.producer,
            io.sluice.cli;
    exports io.sluice.spool.internal.log to
            io.sluice.producer,
            io.sluice.cli;
}
