package io.sluice.examples;

import io.sluice.broker.MiniBroker;
import org.jspecify.annotations.Nullable;

/** Where an example sends: the cluster whose address is its first argument, or else a mini-broker started for it. */
final class Destination implements AutoCloseable {
    private final String address;
    private final @Nullable MiniBroker broker;

    private Destination(String address, @Nullable MiniBroker broker) {
        this.address = address;
        this.broker = broker;
    }

    /** A mini-broker gets these topics, with three partitions each. A given cluster must have them or create them on demand. */
    static Destination of(String[] args, String... topics) {
        if (args.length > 0) return new Destination(args[0], null);
        MiniBroker broker = MiniBroker.start();
        try {
            for (String topic : topics) broker.createTopic(topic, 3);
        } catch (RuntimeException e) {
            broker.close();
            throw e;
        }
        return new Destination(broker.bootstrapServers(), broker);
    }

    String address() {
        return address;
    }

    @Override
    public void close() {
        if (broker != null) broker.close();
    }
}
