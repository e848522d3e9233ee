import org.jspecify.annotations.NullMarked;

/** The Sluice producer. */
@NullMarked
module io.sluice.producer {
    requires static transitive org.jspecify;
    requires transitive java.security.sasl;
    requires com.github.benmanes.caffeine;
    requires com.grack.nanojson;
    requires io.sluice.compression;
    requires io.sluice.idempotence;
    requires io.sluice.protocol;
    requires io.sluice.spool;
    requires java.management;
    requires java.security.jgss;
    requires org.slf4j;

    exports io.sluice.producer;
    exports io.sluice.producer.interceptors;
    exports io.sluice.producer.internal.accumulator to
            io.sluice.kafka;
    exports io.sluice.producer.internal.completion to
            io.sluice.kafka;
    exports io.sluice.producer.internal.config to
            io.sluice.cli,
            io.sluice.kafka;
    exports io.sluice.producer.internal.connection to
            io.sluice.cli,
            io.sluice.kafka;
    exports io.sluice.producer.internal.metadata to
            io.sluice.kafka;
    exports io.sluice.producer.internal.metrics to
            io.sluice.cli,
            io.sluice.kafka;
    exports io.sluice.producer.internal.network to
            io.sluice.cli;
    exports io.sluice.producer.internal.preflight to
            io.sluice.cli,
            io.sluice.kafka;
    exports io.sluice.producer.internal.routing to
            io.sluice.cli;
    exports io.sluice.producer.internal.pipeline to
            io.sluice.kafka;
    exports io.sluice.producer.internal.telemetry to
            io.sluice.kafka;
    exports io.sluice.producer.internal.sender to
            io.sluice.kafka;
    exports io.sluice.producer.internal.transaction to
            io.sluice.kafka;
    exports io.sluice.producer.internal.writer to
            io.sluice.kafka;
    exports io.sluice.producer.internal.security to
            io.sluice.cli,
            io.sluice.kafka;

    uses io.sluice.producer.internal.config.PluginBridge;
}
