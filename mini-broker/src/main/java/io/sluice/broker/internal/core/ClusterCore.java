package io.sluice.broker.internal.core;

import io.sluice.broker.internal.cluster.Cluster;
import io.sluice.broker.internal.cluster.ClusterOptions;
import io.sluice.broker.internal.cluster.Coordinators;
import io.sluice.broker.internal.fault.Faults;
import io.sluice.broker.internal.group.Groups;
import io.sluice.broker.internal.handler.Services;
import io.sluice.broker.internal.security.Access;
import io.sluice.broker.internal.telemetry.ClientMetrics;
import io.sluice.broker.internal.transaction.TransactionCoordinator;
import java.util.ArrayList;
import java.util.List;

/**
 * A whole cluster with no thread, socket or clock. Its driver tells it the time with {@link #advance}, and then connects
 * to nodes, hands their sessions frames, or changes the cluster. What such a change sets off is due at once, so ask for
 * {@link #nextDeadlineNanos} again afterwards. The same calls give the same results. One thread only.
 */
public final class ClusterCore {
    private final Services services;
    private final List<NodeServer> servers = new ArrayList<>();

    public ClusterCore(ClusterOptions options) {
        Cluster cluster = new Cluster(options);
        Groups groups = new Groups(cluster);
        services = new Services(
                cluster,
                new Coordinators(cluster),
                groups,
                new TransactionCoordinator(cluster, groups::settle),
                new Faults(cluster.scheduler()),
                new Access(),
                new ClientMetrics());
        cluster.nodes().forEach(node -> servers.add(new NodeServer(services, node)));
    }

    /** Moves time forward, doing what falls due on the way. */
    public void advance(long nowNanos) {
        services.scheduler().advance(nowNanos);
    }

    /** When there is next something to do, or {@code Long.MAX_VALUE}. */
    public long nextDeadlineNanos() {
        return services.scheduler().nextDeadlineNanos();
    }

    public NodeServer node(int id) {
        return servers.get(cluster().node(id).id());
    }

    public List<NodeServer> nodes() {
        return List.copyOf(servers);
    }

    public Cluster cluster() {
        return services.cluster();
    }

    public ClientMetrics clientMetrics() {
        return services.clientMetrics();
    }

    public Faults faults() {
        return services.faults();
    }

    public Coordinators coordinators() {
        return services.coordinators();
    }

    public TransactionCoordinator transactions() {
        return services.transactions();
    }

    public Groups groups() {
        return services.groups();
    }

    public Access access() {
        return services.access();
    }
}
