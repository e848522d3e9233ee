import org.jspecify.annotations.NullMarked;

/** Kafka's compression codecs. */
@NullMarked
module io.sluice.compression {
    requires static transitive org.jspecify;

    // Not static: nothing else would bring these into an application's module graph. Resolving a module loads none of
    // its classes, and on the class path the jar of an unused codec may be left out.
    requires com.github.luben.zstd_jni;
    requires org.lz4.java;
    requires org.xerial.snappy;

    exports io.sluice.compression.internal to
            io.sluice.protocol,
            io.sluice.idempotence,
            io.sluice.spool,
            io.sluice.producer,
            io.sluice.broker,
            io.sluice.cli,
            io.sluice.kafka;
}
