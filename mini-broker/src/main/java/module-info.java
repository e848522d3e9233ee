import org.jspecify.annotations.NullMarked;

/** An in-process Kafka cluster for tests, demos and development. */
@NullMarked
module io.sluice.broker {
    requires static transitive org.jspecify;
    requires static org.junit.jupiter.api;
    requires io.sluice.protocol;
    requires org.slf4j;

    exports io.sluice.broker;
    exports io.sluice.broker.junit;
    exports io.sluice.broker.internal.message.admin to
            io.sluice.cli;
}
