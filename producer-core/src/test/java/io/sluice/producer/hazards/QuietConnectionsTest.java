package io.sluice.producer.hazards;

import static io.sluice.broker.Api.API_VERSIONS;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.BrokerNode;
import io.sluice.broker.MiniBroker;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A NAT forgets a connection that has been quiet for too long, and tells neither end. */
class QuietConnectionsTest extends Story {
    private static final Duration METADATA_AGE = Duration.ofMinutes(5);

    /** A request on a forgotten connection would wait for ten minutes, and the test for two. */
    @Test
    void everyConnectionOutlivesANatThatForgetsAfterTheMetadataAge() throws InterruptedException {
        broker.close();
        broker = MiniBroker.builder()
                .nodes(3)
                .silenceIdleConnections(Duration.ofMillis(2500))
                .start();
        broker.createTopic(ORDERS, 3);
        start("metadata.max.age.ms=1000", "metadata.max.idle.ms=5000");
        sendToEveryBroker();

        Thread.sleep(2700);

        sendToEveryBroker();
    }

    @Test
    void keepingAConnectionAliveDoesNotKeepItFromBeingClosedAsIdle() {
        startWithNoTopicInUse("connections.max.idle.ms=540000");
        long greetings = broker.requestCount(API_VERSIONS);

        skip(METADATA_AGE.plusSeconds(1));
        await("a keep-alive has been answered", () -> broker.requestCount(API_VERSIONS) == greetings + 1);
        await("the producer has the answer", () -> metric("requests-in-flight") == 0);
        assertThat(broker.node(0).connectionCount()).isOne();

        skip(Duration.ofMinutes(4));
        await("the connection is closed", () -> broker.node(0).connectionCount() == 0);
    }

    @Test
    void aProcessThatWasSuspendedDoesNotTrustItsConnections() {
        startWithNoTopicInUse("connections.max.idle.ms=-1");

        skip(METADATA_AGE.plusMinutes(1));

        await("the connection is closed", () -> broker.node(0).connectionCount() == 0);
    }

    private void startWithNoTopicInUse(String setting) {
        start("metadata.max.age.ms=" + METADATA_AGE.toMillis(), setting);
        producer.checkHealth().join();
        await("nothing is in flight", () -> metric("requests-in-flight") == 0);
    }

    private void sendToEveryBroker() {
        List<BrokerNode> leaders = broker.nodes();
        leaders.stream().map(node -> send(ORDERS, node.id(), "a")).toList().forEach(future -> future.join());
    }
}
