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
        MINI_BROKER,
        /** A mini-broker that the worker starts, because it must fail it too. */
        OWN_MINI_BROKER
    }

    static Entrant of(ClientKind client, Workload workload) {
        return new Entrant(client.title(), client, workload, Destination.KAFKA, 1, 1);
    }

    static Entrant sluice(String label, Workload workload) {
        return new Entrant(label, ClientKind.SLUICE, workload, Destination.KAFKA, 1, 1);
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
