package io.sluice.broker.internal.handler;

import io.sluice.broker.internal.base.Scheduler;
import io.sluice.broker.internal.cluster.Cluster;
import io.sluice.broker.internal.cluster.Coordinators;
import io.sluice.broker.internal.fault.Faults;
import io.sluice.broker.internal.group.Groups;
import io.sluice.broker.internal.security.Access;
import io.sluice.broker.internal.telemetry.ClientMetrics;
import io.sluice.broker.internal.transaction.TransactionCoordinator;

/** The parts of the cluster that handlers work on. */
public record Services(
        Cluster cluster,
        Coordinators coordinators,
        Groups groups,
        TransactionCoordinator transactions,
        Faults faults,
        Access access,
        ClientMetrics clientMetrics) {

    public Scheduler scheduler() {
        return cluster.scheduler();
    }
}
