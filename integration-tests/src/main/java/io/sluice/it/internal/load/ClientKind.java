package io.sluice.it.internal.load;

/** The producers that are compared. */
public enum ClientKind {
    SLUICE("Sluice"),
    APACHE("kafka-clients"),
    ADAPTER("Sluice through the adapter"),
    LIBRDKAFKA("librdkafka"),
    BARE_LOOP("bare encode-and-write loop");

    private final String title;

    ClientKind(String title) {
        this.title = title;
    }

    public String title() {
        return title;
    }
}
