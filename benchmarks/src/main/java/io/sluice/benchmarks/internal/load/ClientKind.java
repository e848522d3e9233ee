package io.sluice.benchmarks.internal.load;

/** The producers that are compared. */
public enum ClientKind {
    SLUICE("Sluice"),
    APACHE("kafka-clients"),
    ADAPTER("Sluice through the adapter"),
    LIBRDKAFKA("librdkafka"),
    BARE_LOOP("bare encode-and-write loop"),
    CONSOLE_PRODUCER("kafka-console-producer"),
    KCAT("kcat");

    private final String title;

    ClientKind(String title) {
        this.title = title;
    }

    public String title() {
        return title;
    }
}
