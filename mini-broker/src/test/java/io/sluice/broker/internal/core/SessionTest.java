package io.sluice.broker.internal.core;

import static io.sluice.protocol.internal.wire.ErrorCode.NONE;
import static io.sluice.protocol.internal.wire.ErrorCode.SASL_AUTHENTICATION_FAILED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.internal.cluster.Cluster;
import io.sluice.broker.internal.fault.Effect;
import io.sluice.broker.internal.fault.Rule;
import io.sluice.broker.internal.fault.Target;
import io.sluice.broker.internal.message.admin.CreatePartitionsRequest;
import io.sluice.broker.internal.message.admin.CreateTopicsRequest;
import io.sluice.broker.internal.message.admin.DeleteRecordsRequest;
import io.sluice.broker.internal.message.admin.DeleteTopicsRequest;
import io.sluice.broker.internal.message.admin.DescribeConfigsRequest;
import io.sluice.broker.internal.message.admin.IncrementalAlterConfigsRequest;
import io.sluice.broker.internal.message.fetch.ListOffsetsRequest;
import io.sluice.broker.internal.message.fetch.OffsetForLeaderEpochRequest;
import io.sluice.broker.internal.message.group.DeleteGroupsRequest;
import io.sluice.broker.internal.message.group.DescribeGroupsRequest;
import io.sluice.broker.internal.message.group.HeartbeatRequest;
import io.sluice.broker.internal.message.group.JoinGroupRequest;
import io.sluice.broker.internal.message.group.LeaveGroupRequest;
import io.sluice.broker.internal.message.group.ListGroupsRequest;
import io.sluice.broker.internal.message.group.OffsetCommitRequest;
import io.sluice.broker.internal.message.group.OffsetFetchRequest;
import io.sluice.broker.internal.message.group.SyncGroupRequest;
import io.sluice.protocol.internal.message.ApiVersionsRequest;
import io.sluice.protocol.internal.message.ApiVersionsResponse;
import io.sluice.protocol.internal.message.Frames;
import io.sluice.protocol.internal.message.InitProducerIdRequest;
import io.sluice.protocol.internal.message.MetadataRequest;
import io.sluice.protocol.internal.message.Request;
import io.sluice.protocol.internal.message.SaslAuthenticateRequest;
import io.sluice.protocol.internal.message.SaslAuthenticateResponse;
import io.sluice.protocol.internal.message.SaslHandshakeRequest;
import io.sluice.protocol.internal.message.TopicData;
import io.sluice.protocol.internal.message.TopicPartitions;
import io.sluice.protocol.internal.message.transaction.AddOffsetsToTxnRequest;
import io.sluice.protocol.internal.message.transaction.AddPartitionsToTxnRequest;
import io.sluice.protocol.internal.message.transaction.EndTxnRequest;
import io.sluice.protocol.internal.message.transaction.FindCoordinatorRequest;
import io.sluice.protocol.internal.message.transaction.TxnOffsetCommitRequest;
import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.Struct;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SessionTest {
    private static final MetadataRequest METADATA = MetadataRequest.forTopics(List.of(SteppedCluster.TOPIC), false);

    private final SteppedCluster cluster = new SteppedCluster(1, Map.of());

    @Test
    void throttledConnectionIsAnsweredAndThenNotRead() {
        cluster.core.faults().arm(Target.of(ApiKey.METADATA), new Effect.Throttle(Duration.ofMillis(300)), 1);
        SteppedCluster.Client client = cluster.connect(0);

        assertThat(client.ask(METADATA, 12).get().throttleTimeMs()).isEqualTo(300);
        var next = client.ask(METADATA, 12);

        cluster.pass(Duration.ofMillis(299));
        assertThat(next.hasCome()).isFalse();
        cluster.pass(Duration.ofMillis(1));
        assertThat(next.get().throttleTimeMs()).isZero();
    }

    @Test
    void belowProduceSixTheThrottleComesBeforeTheAnswerAndNotAfter() {
        cluster.core.faults().arm(Target.of(ApiKey.PRODUCE), new Effect.Throttle(Duration.ofMillis(300)), 1);
        SteppedCluster.Client client = cluster.connect(0);

        var write = client.ask(SteppedCluster.produceRequest(null, 1, SteppedCluster.batch(-1, -1, -1, false, "a")), 5);

        cluster.pass(Duration.ofMillis(299));
        assertThat(cluster.stored()).hasSize(1);
        assertThat(write.hasCome()).isFalse();
        cluster.pass(Duration.ofMillis(1));
        assertThat(write.get().throttleTimeMs()).isEqualTo(300);
        assertThat(client.ask(METADATA, 12).hasCome()).isTrue();
    }

    @Test
    void idleConnectionGoesSilentButABusyOneDoesNot() {
        SteppedCluster hosted =
                new SteppedCluster(options -> options.silenceAfterIdle = Duration.ofSeconds(240), Map.of());
        hosted.core.faults().arm(Target.of(ApiKey.METADATA), new Effect.Delay(Duration.ofSeconds(300), true), 1);
        SteppedCluster.Client client = hosted.connect(0);
        client.ask(METADATA, 12);

        hosted.pass(Duration.ofSeconds(300 + 239));
        assertThat(client.ask(METADATA, 12).hasCome()).isTrue();
        hosted.pass(Duration.ofSeconds(240));

        assertThat(client.ask(METADATA, 12).hasCome()).isFalse();
        assertThat(client.ask(METADATA, 12).hasCome()).isFalse();
        assertThat(client.closed).isFalse();
        assertThat(hosted.connect(0).ask(METADATA, 12).hasCome()).isTrue();
    }

    @Test
    void finalizedTransactionVersionOutlastsTheCapOnEndTxn() {
        cluster.core.node(0).versions().cap(ApiKey.END_TXN, 4);
        ApiVersionsResponse before =
                cluster.connect(0).ask(new ApiVersionsRequest("test", "1"), 4).get();

        cluster.core.cluster().finalizeTransactionVersion(2);

        ApiVersionsResponse after =
                cluster.connect(0).ask(new ApiVersionsRequest("test", "1"), 4).get();
        assertThat(before.finalizedLevel("transaction.version")).isEqualTo((short) 1);
        assertThat(after.finalizedLevel("transaction.version")).isEqualTo((short) 2);
        assertThat(after.finalizedFeaturesEpoch()).isGreaterThan(before.finalizedFeaturesEpoch());
        assertThat(after.versionsOf(ApiKey.END_TXN).maxVersion()).isEqualTo((short) 4);
    }

    @Test
    void reloginsAreRefusedForATimeWhileFirstLoginsSucceed() {
        cluster.core.access().requireLogin(List.of("PLAIN"), Duration.ofSeconds(10));
        cluster.core.access().setPassword("app", "secret");
        Target relogins = Target.of(ApiKey.SASL_AUTHENTICATE).reloginsOnly();
        Rule refusal = cluster.core.faults().arm(relogins, new Effect.RefuseLogin("Not now"), Rule.UNTIL_CLEARED);
        cluster.core.faults().clearAfter(refusal, Duration.ofMillis(300));
        SteppedCluster.Client early = cluster.connect(0);
        SteppedCluster.Client late = cluster.connect(0);
        assertThat(logIn(early, "app").errorCode()).isEqualTo(NONE);
        assertThat(logIn(late, "app").errorCode()).isEqualTo(NONE);

        cluster.pass(Duration.ofMillis(299));
        assertThat(logIn(early, "app").errorMessage()).isEqualTo("Not now");
        assertThat(early.closed).isTrue();
        cluster.pass(Duration.ofMillis(1));
        assertThat(logIn(late, "app").errorCode()).isEqualTo(NONE);
    }

    @Test
    void producerExpiresByTheTimestampsOfItsRecords() {
        cluster.pass(Duration.ofDays(1).minusMillis(1)); // since the timestamp that the batches carry
        ByteBuffer backfill = SteppedCluster.batch(7, 0, 0, false, "old");
        cluster.produce(1, backfill);
        cluster.partition.expireProducers();
        cluster.pass(Duration.ofMillis(1));
        cluster.produce(1, backfill);
        assertThat(cluster.stored()).containsExactly("0:old");

        cluster.partition.expireProducers();
        cluster.produce(1, backfill);
        assertThat(cluster.stored()).containsExactly("0:old", "1:old");

        cluster.pass(Duration.ofMinutes(10));
        cluster.produce(1, backfill);
        assertThat(cluster.stored()).containsExactly("0:old", "1:old", "2:old");
    }

    @Test
    void seedDecidesTheClusterIdAndProducerIds() {
        List<Cluster> clusters = LongStream.of(1, 1, 2)
                .mapToObj(seed -> new SteppedCluster(options -> options.seed = seed, Map.of()).core.cluster())
                .toList();
        List<Long> producerIds = clusters.stream().map(Cluster::newProducerId).toList();

        assertThat(clusters.get(0).id())
                .matches("\\w[\\w-]{21}")
                .isEqualTo(clusters.get(1).id())
                .isNotEqualTo(clusters.get(2).id());
        assertThat(producerIds.get(0)).isEqualTo(producerIds.get(1)).isNotEqualTo(producerIds.get(2));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void delayComesBeforeOrAfterTheAppend(boolean appendFirst) {
        cluster.core.faults().arm(Target.of(ApiKey.PRODUCE), new Effect.Delay(Duration.ofSeconds(1), appendFirst), 1);

        var write = cluster.produce(1, "a");

        assertThat(write.hasCome()).isFalse();
        assertThat(cluster.stored()).hasSize(appendFirst ? 1 : 0);
        cluster.pass(Duration.ofSeconds(1));
        assertThat(SteppedCluster.errorOf(write)).isEqualTo(NONE);
    }

    @Test
    void lateRequestDiesWithItsNode() {
        cluster.core.faults().arm(Target.of(ApiKey.PRODUCE), new Effect.ApplyLate(Duration.ofSeconds(1)), 2);
        cluster.produce(1, "forgotten");
        cluster.core.node(0).stop();
        cluster.core.node(0).start();
        cluster.produce(1, "late");

        cluster.pass(Duration.ofSeconds(1));

        assertThat(cluster.stored()).containsExactly("0:late");
    }

    @Test
    void versionAboveTheCapEndsTheConnection() {
        cluster.core.node(0).versions().cap(ApiKey.PRODUCE, 7);
        ApiVersionsResponse versions =
                cluster.connect(0).ask(new ApiVersionsRequest("test", "1"), 4).get();

        assertThat(versions.versionsOf(ApiKey.PRODUCE).maxVersion()).isEqualTo((short) 7);
        assertThat(versions.finalizedLevel("transaction.version")).isEqualTo((short) 1);
        assertThat(cluster.produce(1, "a").client().closed).isTrue();
    }

    @Test
    void requestOutsideALoginEndsTheConnection() {
        cluster.core.access().requireLogin(List.of("PLAIN"), Duration.ofSeconds(10));
        cluster.core.access().setPassword("app", "secret");
        assertThat(cluster.connect(0).ask(METADATA, 12).client().closed).isTrue();

        SteppedCluster.Client client = cluster.connect(0);
        assertThat(logIn(client, "app").sessionLifetimeMs()).isEqualTo(10_000);
        cluster.pass(Duration.ofSeconds(9));
        logIn(client, "app");
        cluster.pass(Duration.ofSeconds(9));
        assertThat(client.ask(METADATA, 12).hasCome()).isTrue();
        cluster.pass(Duration.ofSeconds(2));

        assertThat(client.ask(METADATA, 12).hasCome()).isFalse();
        assertThat(client.closed).isTrue();
    }

    @Test
    void timesBeyondALongOfMillisecondsMeanForEver() {
        Duration forEver = ChronoUnit.FOREVER.getDuration();
        cluster.core.access().requireLogin(List.of("PLAIN"), forEver);
        cluster.core.access().setPassword("app", "secret");
        cluster.core.faults().arm(Target.of(ApiKey.METADATA), new Effect.Throttle(forEver), 1);
        SteppedCluster.Client client = cluster.connect(0);

        assertThat(logIn(client, "app").errorCode()).isEqualTo(NONE);
        assertThat(client.ask(METADATA, 12).get().throttleTimeMs()).isEqualTo(Integer.MAX_VALUE);
    }

    @Test
    void secondLoginCannotChangeTheUser() {
        cluster.core.access().requireLogin(List.of("PLAIN"), Duration.ofSeconds(10));
        List.of("app", "admin").forEach(user -> cluster.core.access().setPassword(user, "secret"));
        SteppedCluster.Client client = cluster.connect(0);
        logIn(client, "app");

        assertThat(logIn(client, "admin").errorCode()).isEqualTo(SASL_AUTHENTICATION_FAILED);
        assertThat(client.closed).isTrue();
    }

    /** Each damaged request is answered or costs its connection. None may throw, then or later. */
    @Test
    void damagedRequestsHarmNobodyElse() {
        Random random = new Random(1);
        List<Request<?>> requests = everyKindOfRequest();
        for (int round = 0; round < 200; round++) {
            SteppedCluster fresh = new SteppedCluster(1, Map.of("compression.type", "gzip"));
            for (int i = 0; i < 200; i++) {
                Request<?> request = requests.get(random.nextInt(requests.size()));
                ApiKey api = request.apiKey();
                short version = (short) random.nextInt(api.minVersion(), api.maxVersion() + 1);
                ByteBuffer frame = Frames.asReceived(Frames.request(request, version, 1, "c"));
                for (int damage = random.nextInt(3); damage > 0; damage--) {
                    frame.put(random.nextInt(frame.limit()), (byte)
                            (random.nextBoolean() ? random.nextInt(-1, 3) : random.nextInt()));
                }
                fresh.connect(0).session.receive(frame);
                fresh.pass(Duration.ofMillis(100));
            }
            fresh.pass(Duration.ofDays(30));
            assertThat(fresh.connect(0).ask(METADATA, 12).get().brokers()).hasSize(1);
        }
    }

    private static List<Request<?>> everyKindOfRequest() {
        String topic = SteppedCluster.TOPIC;
        List<TopicPartitions> partitions = List.of(new TopicPartitions(topic, List.of(0)));
        // Clusters of the same seed hand out the same ids.
        long id = new SteppedCluster(1, Map.of()).core.cluster().newProducerId();
        short epoch = 0;
        var setting = new IncrementalAlterConfigsRequest.Config(
                "cleanup.policy", IncrementalAlterConfigsRequest.APPEND, "compact");
        return List.of(
                new ApiVersionsRequest("test", "1"),
                MetadataRequest.forTopics(List.of(topic, "other"), true),
                SteppedCluster.produceRequest(null, -1, SteppedCluster.batch(-1, -1, -1, false, "k=v", "k=")),
                SteppedCluster.produceRequest("t", 1, SteppedCluster.batch(id, 0, 0, true, "k=v")),
                SteppedCluster.fetchRequest(0, 1),
                new ListOffsetsRequest(-1, (byte) 0, inTopic(new ListOffsetsRequest.Partition(0, -1, 5))),
                new OffsetForLeaderEpochRequest(-1, inTopic(new OffsetForLeaderEpochRequest.Partition(0, -1, 0))),
                new SaslHandshakeRequest("PLAIN"),
                new SaslAuthenticateRequest(new byte[3]),
                new FindCoordinatorRequest("g", (byte) 0),
                new InitProducerIdRequest("t", 1000, -1, (short) -1),
                new AddPartitionsToTxnRequest("t", id, epoch, partitions),
                new AddOffsetsToTxnRequest("t", id, epoch, "g"),
                new TxnOffsetCommitRequest(
                        "t",
                        "g",
                        id,
                        epoch,
                        -1,
                        "",
                        null,
                        inTopic(new TxnOffsetCommitRequest.Partition(0, 1, -1, null))),
                new EndTxnRequest("t", id, epoch, true),
                new JoinGroupRequest(
                        "g", 1000, 1000, "", "i", "consumer", List.of(new JoinGroupRequest.Protocol("p", new byte[1]))),
                new SyncGroupRequest("g", 1, "m", "i", List.of()),
                new HeartbeatRequest("g", 1, "m", "i"),
                new LeaveGroupRequest("g", "", List.of(new LeaveGroupRequest.Member("", "i"))),
                new OffsetCommitRequest(
                        "g", -1, "", null, -1, inTopic(new OffsetCommitRequest.Partition(0, 1, -1, ""))),
                new OffsetFetchRequest("g", partitions, true),
                new ListGroupsRequest(List.of(), List.of()),
                new DescribeGroupsRequest(List.of("g"), false),
                new DeleteGroupsRequest(List.of("g")),
                new CreateTopicsRequest(
                        List.of(new CreateTopicsRequest.Topic(
                                "other",
                                -1,
                                (short) -1,
                                List.of(new CreateTopicsRequest.Assignment(0, List.of(0))),
                                List.of())),
                        1,
                        false),
                new CreatePartitionsRequest(List.of(new CreatePartitionsRequest.Topic(topic, 2, null)), 1, false),
                new DeleteTopicsRequest(List.of("other"), 1),
                new DeleteRecordsRequest(inTopic(new DeleteRecordsRequest.Partition(0, 1)), 1),
                new DescribeConfigsRequest(
                        List.of(new DescribeConfigsRequest.Resource((byte) 2, topic, null)), false, false),
                new IncrementalAlterConfigsRequest(
                        List.of(new IncrementalAlterConfigsRequest.Resource((byte) 2, topic, List.of(setting))),
                        false));
    }

    private static <P extends Struct> List<TopicData<P>> inTopic(P partition) {
        return List.of(new TopicData<>(SteppedCluster.TOPIC, List.of(partition)));
    }

    private static SaslAuthenticateResponse logIn(SteppedCluster.Client client, String user) {
        client.ask(new SaslHandshakeRequest("PLAIN"), 1);
        return client.ask(new SaslAuthenticateRequest(("\0" + user + "\0secret").getBytes(UTF_8)), 2)
                .get();
    }
}
