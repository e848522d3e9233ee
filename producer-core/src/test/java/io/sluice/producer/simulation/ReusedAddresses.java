package io.sluice.producer.simulation;

import io.sluice.broker.internal.cluster.ClusterOptions;
import io.sluice.broker.internal.core.ClusterCore;
import io.sluice.broker.internal.core.NodeServer;
import io.sluice.protocol.internal.message.Frames;
import io.sluice.protocol.internal.wire.ApiKey;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Advertised addresses that lead to the wrong broker for a while: one of another cluster, or another node of ours. They are
 * not bootstrap addresses, so the producer never has a reason to follow them.
 */
final class ReusedAddresses {
    private static final int PORT_SHIFT = 200;

    private final World world;
    private final Map<Integer, NodeServer> occupants = new HashMap<>();
    private @Nullable ClusterCore foreign;

    ReusedAddresses(World world) {
        this.world = world;
    }

    /** Has the node advertise an address at which another broker answers. */
    void begin(NodeServer server) {
        int id = server.node().id();
        int port = Scenario.FIRST_PORT + id + PORT_SHIFT;
        // Only the newest brokers can tell a client that it has reached the wrong node of the right cluster.
        boolean isOurs =
                world.scenario.release == Scenario.Release.LATEST && world.scenario.nodes > 1 && world.dice.percent(30);
        occupants.put(
                port,
                isOurs
                        ? world.brokers.node((id + 1) % world.scenario.nodes)
                        : foreign().node(id));
        server.node().advertise("localhost", port);
        server.dropConnections();
    }

    void end(NodeServer server) {
        int port = Scenario.FIRST_PORT + server.node().id();
        occupants.remove(port + PORT_SHIFT);
        server.node().advertise("localhost", port);
    }

    /** The wrong broker that answers at this port now, if any. */
    @Nullable
    NodeServer occupantOf(int port) {
        return occupants.get(port);
    }

    /** A wrong broker may be asked who it is, and nothing else. */
    void checkRequestToWrongBroker(ByteBuffer request) {
        ApiKey api = Frames.readRequestHeader(request.duplicate()).apiKey();
        world.note("network: a link led to the wrong broker");
        if (api != ApiKey.API_VERSIONS && api != ApiKey.METADATA) world.complain(api + " went to the wrong broker");
    }

    /** It has the same topics and versions as ours, and answers at once, so it needs no clock. */
    private ClusterCore foreign() {
        if (foreign == null) {
            ClusterOptions options = new ClusterOptions();
            options.seed = ~world.brokers.cluster().options().seed;
            options.nodes = world.scenario.nodes;
            foreign = new ClusterCore(options);
            foreign.nodes().forEach(world::offerScenarioVersions);
            for (Scenario.Topic topic : world.scenario.topics) {
                foreign.cluster().topics().create(topic.name(), topic.partitions(), 1, Map.of());
            }
        }
        return foreign;
    }
}
