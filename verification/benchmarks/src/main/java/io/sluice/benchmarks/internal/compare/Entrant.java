package io.sluice.benchmarks.internal.compare;

import io.sluice.benchmarks.internal.load.ClientKind;
import io.sluice.benchmarks.internal.load.Workload;

/**
 * One side of a row: a client with a workload, in a JVM of its own.
 *
 * @param lengthFactor how many times the usual length its measured runs take
 */
record Entrant(
        String label, ClientKind client, Workload workload, Destination destination, int nodes, int lengthFactor) {
    enum Destination {
        KAFKA,
        KAFKA_OVER_TLS,
        /** The one node of {@link #KAFKA}, a round trip of 60 ms away. */
        FAR,
        /** Three nodes that each hold every partition, with a round trip of 5 ms between them. */
        ZONES,
        /** As {@link #ZONES}, with 50 ms. */
        SLOW,
        MINI_BROKER,
        /** A mini-broker of three nodes that take 250 ms for a request, one request of a connection at a time. */
        SERIAL_OBJECT_STORE,
        /** The same, but the requests of a connection wait side by side. */
        PIPELINING_OBJECT_STORE,
        /** A mini-broker that the worker starts, because it must fail it too. */
        OWN_MINI_BROKER
    }

    static Entrant of(ClientKind client, Workload workload) {
        return new Entrant(client.title(), client, workload, Destination.KAFKA, 1, 1);
    }

    static Entrant sluice(String label, Workload workload) {
        return new Entrant(label, ClientKind.SLUICE, workload, Destination.KAFKA, 1, 1);
    }

    Entrant named(String other) {
        return new Entrant(other, client, workload, destination, nodes, lengthFactor);
    }

    Entrant to(Destination other) {
        return new Entrant(label, client, workload, other, nodes, lengthFactor);
    }

    Entrant onNodes(int count) {
        return new Entrant(label, client, workload, destination, count, lengthFactor);
    }

    Entrant longer(int factor) {
        return new Entrant(label, client, workload, destination, nodes, factor);
    }
}
