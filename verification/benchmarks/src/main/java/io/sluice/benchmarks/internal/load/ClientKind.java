package io.sluice.benchmarks.internal.load;

/** The producers that are compared. */
public enum ClientKind {
    SLUICE("Sluice"),
    APACHE("kafka-clients"),
    ADAPTER("Sluice through the adapter"),
    AGENT("Sluice through the agent"),
    FLOW("Sluice's Flow processor"),
    WRITER("Sluice's writer"),
    SPRING_ON_SLUICE("Sluice under Spring"),
    SPRING_ON_APACHE("kafka-clients under Spring"),
    LIBRDKAFKA("librdkafka"),
    BARE_LOOP("bare encode-and-write loop"),
    CONSOLE_PRODUCER("kafka-console-producer"),
    KCAT("kcat");

    private final String title;

    ClientKind(String title) {
        this.title = title;
    }

    public boolean isSluice() {
        return title.startsWith(SLUICE.title);
    }

    public String title() {
        return title;
    }
}
