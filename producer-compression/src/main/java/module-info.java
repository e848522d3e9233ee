import org.jspecify.annotations.NullMarked;

/** Kafka's compression codecs. */
@NullMarked
module io.sluice.compression {
    requires static transitive org.jspecify;

    // Resolving a module loads none of its classes, and on the class path the jar of an unused codec may be left out.
    requires com.github.luben.zstd_jni;

    // Static, because these two are automatic modules, which jlink refuses. An application that uses one adds it with
    // --add-modules, or puts it on the class path.
    requires static org.lz4.java;
    requires static org.xerial.snappy;

    exports io.sluice.compression.internal to
            io.sluice.protocol,
            io.sluice.idempotence,
            io.sluice.spool,
            io.sluice.producer,
            io.sluice.broker,
            io.sluice.cli,
            io.sluice.kafka;
}
