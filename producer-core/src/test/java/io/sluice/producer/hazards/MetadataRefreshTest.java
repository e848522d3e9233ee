package io.sluice.producer.hazards;

import static io.sluice.broker.Api.METADATA;
import static io.sluice.producer.Delivery.NOT_WRITTEN;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.Fault;
import io.sluice.broker.MiniBroker;
import io.sluice.producer.Partitioner;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.Reason;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** When the producer asks for metadata, and what it asks. */
class MetadataRefreshTest extends Story {
    private static final String IDLE_AFTER_FIVE_MINUTES = "metadata.max.idle.ms=300000";
    private static final Partitioner LAST_PARTITION = (topic, key, keyBytes, value, valueBytes, cluster) ->
            cluster.partitionsForTopic(topic).size() - 1;

    @Test
    void requestsThatAreAlwaysDisconnectedWaitForTheBackoff() {
        useNodes(10);
        Fault hangUps = broker.onEvery(METADATA).disconnect();
        start("retry.backoff.ms=300000", "retry.backoff.max.ms=300000");
        hangUps.awaitHit();
        await("the hang-up is seen", () -> metric("connection-close-total") > 0);
        var waiting = send("a");

        for (int minute = 0; minute < 3; minute++) {
            skip(Duration.ofMinutes(1));
        }
        assertThat(metric("connection-creation-total")).isOne();
        assertThat(hangUps.hits()).isOne();

        hangUps.clear();
        skip(Duration.ofMinutes(2));
        assertThat(waiting.join().offset()).isZero();
    }

    @Test
    void aPartitionThatGetsItsLeaderBackIsSeenLongBeforeMetadataAges() {
        broker.close();
        broker = MiniBroker.builder().nodes(2).defaultReplicationFactor(1).start();
        broker.createTopic(ORDERS, 2);
        broker.node(1).stop();
        startAndWriteFirst();
        assertThat(producer.partitionsFor(ORDERS).get(1).leader()).isNull();

        broker.node(1).start();

        await("the leader is known", () -> producer.partitionsFor(ORDERS).get(1).leader() != null);
    }

    @Test
    void aCustomPartitionerSeesGrowthThatHappenedWhileItsTopicWasIdle() {
        idleUnderACustomPartitioner();
        broker.growTopic(ORDERS, 4);

        assertThat(producer.send(new ProducerRecord<>(ORDERS, "b")).join().partition())
                .isEqualTo(3);
    }

    @Test
    void trySendCannotWaitSoItsPartitionerGetsTheOldCount() {
        idleUnderACustomPartitioner();

        assertThat(producer.trySend(new ProducerRecord<>(ORDERS, "b")).join().offset())
                .isOne();
    }

    @Test
    void anOutageAfterIdlenessCostsACustomPartitionerNoRecord() {
        idleUnderACustomPartitioner();
        Fault silence = broker.onEvery(METADATA).hold();
        var sending = inBackground(() -> producer.send(new ProducerRecord<>(ORDERS, "b")));
        silence.awaitHit();

        skip(Duration.ofMinutes(1));
        var accepted = sending.join();
        silence.clear();

        assertThat(accepted.join().offset()).isOne();
    }

    @Test
    void inSuchAnOutageOnlyTheFirstSendWaits() {
        broker.createTopic("refunds", 1);
        extraSettings.put("partitioner.class", LAST_PARTITION);
        start(IDLE_AFTER_FIVE_MINUTES);
        producer.send(new ProducerRecord<>(ORDERS, "a")).join();
        producer.send(new ProducerRecord<>("refunds", "a")).join();
        producer.partitionStatus(); // returns once the Sender has noted the topics' use
        skip(Duration.ofMinutes(11));
        Fault silence = broker.onEvery(METADATA).hold();
        var first = inBackground(() -> producer.send(new ProducerRecord<>(ORDERS, "b")));
        silence.awaitHit();
        skip(Duration.ofMinutes(1));
        first.join();
        double waitedNanos = metric("metadata-wait-time-ns-total");

        producer.send(new ProducerRecord<>(ORDERS, "c"));
        producer.send(new ProducerRecord<>("refunds", "b"));

        assertThat(metric("metadata-wait-time-ns-total")).isPositive().isEqualTo(waitedNanos);
        silence.clear();
        producer.flush();
        assertThat(broker.values(ORDERS)).containsExactly("a", "b", "c");
        assertThat(broker.values("refunds")).containsExactly("a", "b");
    }

    @Test
    void aMissingTopicIsNotCreatedIfTheSettingForbidsIt() {
        broker.close();
        broker = MiniBroker.builder().autoCreateTopics(true).start();
        start("allow.auto.create.topics=false", "request.timeout.ms=3540000");
        var misspelt = send("oders", 0, "a");
        await("the broker has answered", this::anyHasAnError);
        skip(Duration.ofMinutes(30));
        producer.checkHealth().join();

        skip(Duration.ofMinutes(30));

        assertThat(assertFailed(misspelt, Reason.TIMED_OUT, NOT_WRITTEN))
                .hasMessageContainingAll("oders", "allow.auto.create.topics is false");
        broker.createTopic("oders", 3); // throws if it exists
        assertThat(send("oders", 2, "b").join().offset()).isZero();
    }

    @Test
    void aBrokerThatCannotBeToldNotToCreateTopicsIsRefused() {
        broker.capVersion(METADATA, 3);
        start("allow.auto.create.topics=false");

        assertThat(assertFailed(send("a"), Reason.UNSUPPORTED, NOT_WRITTEN))
                .hasMessageContaining("allow.auto.create.topics=false needs Metadata version 4");
    }

    private void idleUnderACustomPartitioner() {
        extraSettings.put("partitioner.class", LAST_PARTITION);
        start(IDLE_AFTER_FIVE_MINUTES);
        producer.send(new ProducerRecord<>(ORDERS, "a")).join();
        producer.partitionStatus(); // returns once the Sender has noted the topic's use
        skip(Duration.ofMinutes(11));
    }
}
