import org.jspecify.annotations.NullMarked;

/** The {@code sluice} command. */
@NullMarked
@SuppressWarnings("requires-automatic") // HdrHistogram has no module descriptor
module io.sluice.cli {
    requires static org.jspecify;
    requires com.fasterxml.jackson.core;
    requires com.github.luben.zstd_jni;
    requires HdrHistogram;
    requires info.picocli;
    requires io.sluice.broker;
    requires io.sluice.producer;
    requires io.sluice.protocol;
    requires io.sluice.spool;
    requires org.apache.commons.compress;
    requires org.apache.commons.io;

    opens io.sluice.cli.internal to
            info.picocli;
    opens io.sluice.cli.internal.broker to
            info.picocli;
    opens io.sluice.cli.internal.check to
            info.picocli;
    opens io.sluice.cli.internal.common to
            info.picocli;
    opens io.sluice.cli.internal.input to
            info.picocli;
    opens io.sluice.cli.internal.perf to
            info.picocli;
    opens io.sluice.cli.internal.produce to
            info.picocli;
    opens io.sluice.cli.internal.spool to
            info.picocli;
}
