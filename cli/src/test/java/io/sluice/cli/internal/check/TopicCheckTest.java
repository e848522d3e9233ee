package io.sluice.cli.internal.check;

import static io.sluice.cli.internal.check.Checks.finding;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.Api;
import io.sluice.broker.KafkaError;
import io.sluice.broker.MiniBroker;
import io.sluice.cli.internal.Run;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class TopicCheckTest {
    private final MiniBroker broker = MiniBroker.builder().nodes(3).start();

    @BeforeEach
    void createSoundTopic() {
        broker.createTopic("t", 3, Map.of("min.insync.replicas", "2"));
    }

    @AfterEach
    void stopBroker() {
        broker.close();
    }

    private Run check(String topic, String... settings) {
        return Checks.check(
                broker.node(0).address(),
                Stream.concat(Stream.of("-t", topic), Stream.of(settings).flatMap(setting -> Stream.of("-X", setting)))
                        .toArray(String[]::new));
    }

    @Test
    void aSoundTopicPassesAndNothingIsWritten() {
        assertThat(check("t").expect(0).out())
                .contains("broker 2 advertises", "at least 2 of 3 replicas")
                .endsWith("No problem found.\n");
        assertThat(broker.requestCount(Api.PRODUCE) + broker.requestCount(Api.INIT_PRODUCER_ID))
                .isZero();
    }

    @Test
    void aMissingTopicIsNotCreated() {
        assertThat(finding(check("typo"), 1, "FAIL topic")).contains("typo does not exist");
        assertThat(broker.topics()).containsExactly("t");
    }

    @Test
    void anIllegalName() {
        assertThat(finding(check("a\nb"), 1, "FAIL topic")).contains("not a legal name");
    }

    @Test
    void aDeniedTopic() {
        broker.denyTopic("ANONYMOUS", "t");

        assertThat(finding(check("t"), 1, "FAIL topic")).contains("may not use t");
    }

    @Test
    void anotherErrorForTheTopic() {
        broker.onEvery(Api.METADATA).forTopic("t").failWith(KafkaError.LEADER_NOT_AVAILABLE);

        assertThat(finding(check("t"), 1, "FAIL topic")).contains("LEADER_NOT_AVAILABLE");
    }

    @Test
    void aPartitionWithoutALeader() {
        broker.createTopic("lone", 3, 1, Map.of());
        broker.node(2).stop();

        assertThat(finding(check("lone"), 1, "FAIL leaders")).contains("no leader for partition 2");
    }

    @Test
    void replicasOutOfSync() {
        broker.node(2).stop();
        assertThat(finding(check("t"), 0, "WARN ISR")).contains("partitions 0, 1, 2");

        broker.node(1).stop();
        assertThat(finding(check("t"), 1, "FAIL ISR")).contains("min.insync.replicas=2", "acks=all is refused");
    }

    @Test
    void settingsThatMayNotBeRead() {
        broker.onEvery(Api.DESCRIBE_CONFIGS).failWith(KafkaError.TOPIC_AUTHORIZATION_FAILED);

        assertThat(finding(check("t"), 0, "WARN settings")).contains("DescribeConfigs");
    }

    @Test
    void aBrokerThatHangsUpHalfway() {
        broker.onEvery(Api.DESCRIBE_CONFIGS).disconnect();

        assertThat(finding(check("t"), 1, "FAIL metadata")).contains("answered at first");
    }

    @Test
    void requestsLargerThanTheTopicTakes() {
        broker.configureTopic("t", "max.message.bytes", "50000");

        assertThat(finding(check("t"), 0, "WARN size")).contains("max.request.size=1048576", "max.message.bytes=50000");
        assertThat(check("t", "max.request.size=50000").expect(0).out()).doesNotContain("WARN");
    }

    @Test
    void aCodecThatForcesRecompression() {
        broker.configureTopic("t", "compression.type", "gzip");
        assertThat(finding(check("t", "compression.type=lz4"), 0, "WARN codec"))
                .contains("recompresses", "compression.type=gzip on the producer");
        assertThat(check("t", "topic.t.compression.type=gzip").expect(0).out()).doesNotContain("WARN");

        broker.configureTopic("t", "compression.type", "uncompressed");
        assertThat(check("t").expect(0).out()).doesNotContain("WARN");
    }

    @Test
    void aCodecThatTheBrokerIsTooOldFor() {
        broker.capVersion(Api.PRODUCE, 6);

        assertThat(finding(check("t", "compression.type=zstd"), 1, "FAIL codec"))
                .contains("too old for zstd");
    }

    @Test
    void acksAllThatPromisesTooLittleOrDemandsTooMuch() {
        broker.configureTopic("t", "min.insync.replicas", "1");
        assertThat(finding(check("t"), 0, "WARN durability")).contains("the leader alone");

        broker.configureTopic("t", "min.insync.replicas", "3");
        assertThat(finding(check("t"), 0, "WARN durability")).contains("writing stops", "min.insync.replicas=2");

        broker.createTopic("lone", 1, 1, Map.of());
        assertThat(finding(check("lone"), 0, "WARN durability")).contains("one copy");
    }

    @Test
    void retriesThatCanReorder() {
        assertThat(finding(check("t", "enable.idempotence=false"), 0, "WARN retries"))
                .contains("reorder");
        assertThat(check("t", "enable.idempotence=false", "max.in.flight=1")
                        .expect(0)
                        .out())
                .doesNotContain("WARN");
    }

    @Test
    void acksThatCanLoseRecords() {
        assertThat(finding(check("t", "acks=1"), 0, "WARN acks")).contains("lost if its leader dies");
    }
}
