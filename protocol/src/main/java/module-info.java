import org.jspecify.annotations.NullMarked;

/** Kafka's wire messages, record batches and framed connections, for both ends. */
@NullMarked
module io.sluice.protocol {
    requires static transitive org.jspecify;
    requires transitive io.sluice.compression;
    requires transitive java.security.sasl;

    exports io.sluice.protocol.internal.message to
            io.sluice.idempotence,
            io.sluice.producer,
            io.sluice.broker,
            io.sluice.cli,
            io.sluice.kafka;
    exports io.sluice.protocol.internal.message.transaction to
            io.sluice.idempotence,
            io.sluice.producer,
            io.sluice.broker,
            io.sluice.cli,
            io.sluice.kafka;
    exports io.sluice.protocol.internal.net to
            io.sluice.idempotence,
            io.sluice.producer,
            io.sluice.broker,
            io.sluice.cli,
            io.sluice.kafka;
    exports io.sluice.protocol.internal.record to
            io.sluice.idempotence,
            io.sluice.spool,
            io.sluice.producer,
            io.sluice.broker,
            io.sluice.cli,
            io.sluice.kafka;
    exports io.sluice.protocol.internal.sasl to
            io.sluice.producer,
            io.sluice.broker;
    exports io.sluice.protocol.internal.tls to
            io.sluice.producer,
            io.sluice.broker;
    exports io.sluice.protocol.internal.wire to
            io.sluice.idempotence,
            io.sluice.spool,
            io.sluice.producer,
            io.sluice.broker,
            io.sluice.cli,
            io.sluice.kafka;
}
