package io.sluice.benchmarks.internal.compare;

import io.sluice.realkafka.internal.ClusterPlan;
import io.sluice.realkafka.internal.DelayingProxy;
import io.sluice.realkafka.internal.RealKafka;
import java.time.Duration;

/** Three nodes of Apache Kafka that reach each other through a delaying proxy. Clients reach them directly. */
final class ReplicatedCluster implements AutoCloseable {
    private final RealKafka kafka;
    private final DelayingProxy betweenNodes;

    ReplicatedCluster(ClusterPlan plan) {
        kafka = plan.nodes(3)
                .replicatingThroughProxy()
                // Three optimising compilers would keep the machine's cores busy for minutes.
                .jvmOption("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC")
                // A frozen follower must stay in sync for as long as it is frozen, even across a controller's election.
                .property("broker.session.timeout.ms", "18000")
                .start();
        betweenNodes = kafka.openDelayingProxy();
    }

    /** The cluster, with this round trip between its nodes from now on. */
    RealKafka apart(Duration roundTrip) {
        betweenNodes.setRoundTrip(roundTrip);
        return kafka;
    }

    @Override
    public void close() {
        kafka.close();
        betweenNodes.close();
    }
}
