package io.sluice.producer.internal.metadata;

import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Tells a cluster that has been replaced from an address that has strayed to another cluster for a while. The bootstrap
 * addresses are the user's word on where records belong, so only they can lead to a new cluster. Sender thread only.
 */
final class ClusterReplacement {
    private record Sighting(String clusterId, long sinceNanos) {}

    private final long patienceNanos;

    /** The bootstrap addresses that have answered for another cluster since ours last answered anywhere. */
    private final Map<String, Sighting> sightings = new HashMap<>();

    /**
     * The brokers that were dialled in vain since then. One that only hung up on us, or that was down during an earlier
     * rolling restart, may be running now.
     */
    private final Set<Broker> dialledInVain = new HashSet<>();

    /** @param patienceNanos how long addresses that do not answer may still turn out to lead to our cluster */
    ClusterReplacement(long patienceNanos) {
        this.patienceNanos = patienceNanos;
    }

    /** Called whenever our cluster is known to be there. */
    void reset() {
        sightings.clear();
        dialledInVain.clear();
    }

    void onDialFailed(Broker broker) {
        dialledInVain.add(broker);
    }

    /**
     * Notes that a bootstrap address has answered for another cluster, and returns whether that cluster has replaced ours.
     * It has not while any broker may still be ours. If some bootstrap addresses do not answer, ours may be restarting
     * there with one of its old addresses reused, so it is given time.
     */
    boolean isReplaced(Broker from, String clusterId, List<Broker> bootstrap, Collection<Broker> known, long nowNanos) {
        Sighting sighting = sightings.merge(
                from.connection().address(),
                new Sighting(clusterId, nowNanos),
                (earlier, now) -> earlier.clusterId.equals(clusterId) ? earlier : now);
        if (!known.stream().allMatch(Broker::isUnreachable)
                || !bootstrap.stream().allMatch(Broker::isUnreachable)) {
            return false;
        }
        return nowNanos - sighting.sinceNanos >= patienceNanos
                || (dialledInVain.containsAll(known)
                        && bootstrap.stream().allMatch(address -> leadsTo(address, clusterId)));
    }

    private boolean leadsTo(Broker address, String clusterId) {
        Sighting sighting = sightings.get(address.connection().address());
        return sighting != null && sighting.clusterId.equals(clusterId);
    }
}
