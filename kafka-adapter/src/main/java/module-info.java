import org.jspecify.annotations.NullMarked;

/** Apache's {@code Producer} interface on top of Sluice. */
@NullMarked
@SuppressWarnings({"requires-automatic", "requires-transitive-automatic"}) // Kafka and Spring ship no descriptors
module io.sluice.kafka {
    requires transitive io.sluice.producer;
    requires transitive kafka.clients;
    requires static transitive org.jspecify;
    requires static kafka.streams;
    requires static spring.context;
    requires static spring.kafka;
    requires com.github.benmanes.caffeine;
    requires io.sluice.protocol;
    requires java.security.sasl;
    requires org.slf4j;

    exports io.sluice.kafka;

    provides io.sluice.producer.internal.config.PluginBridge with
            io.sluice.kafka.internal.ApachePluginBridge;
}
