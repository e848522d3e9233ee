package io.sluice.broker.internal.core;

import static io.sluice.broker.internal.core.SteppedCluster.TOPIC;
import static io.sluice.protocol.internal.wire.ErrorCode.INCONSISTENT_GROUP_PROTOCOL;
import static io.sluice.protocol.internal.wire.ErrorCode.INVALID_RECORD;
import static io.sluice.protocol.internal.wire.ErrorCode.INVALID_REQUEST;
import static io.sluice.protocol.internal.wire.ErrorCode.MESSAGE_TOO_LARGE;
import static io.sluice.protocol.internal.wire.ErrorCode.NONE;
import static io.sluice.protocol.internal.wire.ErrorCode.POLICY_VIOLATION;
import static java.util.Collections.nCopies;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.broker.internal.log.TopicConfig;
import io.sluice.broker.internal.message.admin.CreatePartitionsRequest;
import io.sluice.broker.internal.message.admin.CreateTopicsRequest;
import io.sluice.broker.internal.message.admin.IncrementalAlterConfigsRequest;
import io.sluice.broker.internal.message.fetch.ListOffsetsRequest;
import io.sluice.broker.internal.message.group.JoinGroupRequest;
import io.sluice.broker.internal.message.group.OffsetCommitRequest;
import io.sluice.broker.internal.message.group.OffsetFetchRequest;
import io.sluice.protocol.internal.message.FetchRequest;
import io.sluice.protocol.internal.message.InitProducerIdRequest;
import io.sluice.protocol.internal.message.ProduceRequest;
import io.sluice.protocol.internal.message.ProduceResponse;
import io.sluice.protocol.internal.message.Request;
import io.sluice.protocol.internal.message.Response;
import io.sluice.protocol.internal.message.TopicData;
import io.sluice.protocol.internal.message.TopicPartitions;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Requests within the limit on size that would still cost far more memory or time than they took to send. */
class LimitsTest {
    private final SteppedCluster cluster = new SteppedCluster(1, Map.of());

    @Test
    void requestMayUnpackOnlySoMuchOverAllItsBatches() {
        SteppedCluster zipping =
                new SteppedCluster(options -> options.maxDecompressedBytes = 1024, Map.of("compression.type", "gzip"));
        zipping.produce(1, "x".repeat(1015)); // 1,024 bytes as a record
        ByteBuffer zipped = zipping.partition.log().first().content().buffer();

        assertThat(produce(zipping, 10, zipped))
                .extracting(ProduceResponse.Partition::errorCode)
                .containsExactly(NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE, MESSAGE_TOO_LARGE, MESSAGE_TOO_LARGE);
        assertThat(produce(zipping, 1, zipped).get(0).errorCode()).isEqualTo(NONE);
    }

    @Test
    void responseBlamesOnlySoManyRecords() {
        ByteBuffer keyless =
                SteppedCluster.batch(-1, -1, -1, false, nCopies(10_000, "v").toArray(String[]::new));

        var outcomes = produce(new SteppedCluster(1, Map.of("cleanup.policy", "compact")), 5, keyless);

        assertThat(outcomes).extracting(ProduceResponse.Partition::errorCode).containsOnly(INVALID_RECORD);
        assertThat(outcomes.get(0).recordErrors()).hasSize(10_000);
        assertThat(outcomes.get(4).recordErrors()).isEmpty();
    }

    @Test
    void partitionNamedTwiceIsNotReadTwice() {
        var byTime = List.of(new TopicData<>(TOPIC, nCopies(2, new ListOffsetsRequest.Partition(0, -1, 5))));
        var from = new TopicData<>(TOPIC, List.of(new FetchRequest.Partition(0, -1, 0, -1, 100)));
        var positions = nCopies(2, new TopicPartitions(TOPIC, List.of(0, 0)));

        assertThat(ask(new ListOffsetsRequest(-1, (byte) 0, byTime))
                        .topics()
                        .get(0)
                        .partitions())
                .extracting("errorCode")
                .containsOnly(INVALID_REQUEST);
        assertThat(ask(fetch(List.of(from, from))).topics().get(0).partitions())
                .extracting("errorCode")
                .containsOnly(INVALID_REQUEST);
        assertThat(ask(new OffsetFetchRequest("g", positions, false)).topics())
                .flatExtracting(TopicData::partitions)
                .hasSize(1);
    }

    @Test
    void fullFetchResponseDoesNotWaitForALargerMinimum() {
        for (int i = 0; i < 20; i++) cluster.produce(1, "x".repeat(1_000_000));
        var wanted = List.of(new TopicData<>(TOPIC, List.of(new FetchRequest.Partition(0, -1, 0, -1, 50 << 20))));
        var request = new FetchRequest(
                -1, 500, 18 << 20, 50 << 20, FetchRequest.READ_COMMITTED, 0, -1, wanted, List.of(), "");

        var answer = cluster.connect(0).ask(request, 11);

        assertThat(answer.hasCome()).isTrue();
        assertThat(answer.get().topics().get(0).partitions().get(0).records().stream()
                        .mapToInt(ByteBuffer::remaining)
                        .sum())
                .isBetween(16_000_000, 16 << 20);
    }

    @Test
    void paddedFetchIsNotKeptWaiting() {
        var wanted = new TopicData<>(TOPIC, List.of(new FetchRequest.Partition(0, -1, 0, -1, 100)));

        assertThat(cluster.connect(0).ask(fetch(List.of(wanted)), 11).hasCome()).isFalse();
        assertThat(ask(fetch(List.of(wanted, new TopicData<>("padding", List.of()))))
                        .topics())
                .hasSize(2);
    }

    @Test
    void administrativeEntriesMustBeFewAndDistinct() {
        var topics = IntStream.rangeClosed(0, 10_000)
                .mapToObj(i -> new CreateTopicsRequest.Topic("t" + i, 40_000, (short) 1, List.of(), List.of()))
                .toList();
        var growth = nCopies(2, new CreatePartitionsRequest.Topic(TOPIC, 2, null));
        var changes = nCopies(2, new IncrementalAlterConfigsRequest.Resource((byte) 2, TOPIC, List.of()));

        assertThat(ask(new CreateTopicsRequest(topics, 1, true)).topics().get(0).errorCode())
                .isEqualTo(INVALID_REQUEST);
        assertThat(ask(new CreateTopicsRequest(topics.subList(0, 10_000), 1, true))
                        .topics()
                        .get(0)
                        .errorCode())
                .isEqualTo(NONE);
        assertThat(ask(new CreatePartitionsRequest(growth, 1, true))
                        .results()
                        .get(0)
                        .errorCode())
                .isEqualTo(INVALID_REQUEST);
        assertThat(ask(new IncrementalAlterConfigsRequest(changes, false))
                        .responses()
                        .get(0)
                        .errorCode())
                .isEqualTo(INVALID_REQUEST);
    }

    @Test
    void settingHoldsNoPaddingAndNoNonNumber() {
        assertThatThrownBy(() -> TopicConfig.DEFAULTS.overriddenBy(Map.of("retention.ms", " ".repeat(64) + "1")))
                .hasMessageContaining("longer than 64 characters");
        assertThatThrownBy(() -> TopicConfig.DEFAULTS.overriddenBy(Map.of("min.cleanable.dirty.ratio", "NaN")))
                .hasMessageContaining("from 0 to 1");
    }

    @Test
    void groupsAndTransactionalIdsShareALimitThatExpiryRelieves() {
        var large = List.of(new JoinGroupRequest.Protocol("range", new byte[(32 << 20) - 8000]));
        assertThat(join("first", large)).isEqualTo(NONE);
        var init = new InitProducerIdRequest("t".repeat(4000), 1000, -1, (short) -1);

        assertThat(join("second", large)).isEqualTo(POLICY_VIOLATION);
        assertThat(ask(init).errorCode()).isEqualTo(POLICY_VIOLATION);
        assertThat(commit("m".repeat(4096))).isEqualTo(POLICY_VIOLATION);

        cluster.pass(Duration.ofSeconds(10));
        assertThat(ask(init).errorCode()).isEqualTo(NONE);
    }

    @Test
    void offsetsThatReplaceEachOtherNeverReachTheLimit() {
        String metadata = "m".repeat(4096);

        assertThat(IntStream.range(0, 5000).mapToObj(i -> commit(metadata))).containsOnly(NONE);
    }

    @Test
    void memberMayOfferOnlySoManyProtocols() {
        var offers = IntStream.rangeClosed(0, 100)
                .mapToObj(i -> new JoinGroupRequest.Protocol("p" + i, new byte[0]))
                .toList();

        assertThat(join("g", offers)).isEqualTo(INCONSISTENT_GROUP_PROTOCOL);
    }

    private ErrorCode join(String group, List<JoinGroupRequest.Protocol> offers) {
        return ask(new JoinGroupRequest(group, 10_000, 30_000, "", "instance", "consumer", offers))
                .errorCode();
    }

    private ErrorCode commit(String metadata) {
        var offsets = List.of(new TopicData<>(TOPIC, List.of(new OffsetCommitRequest.Partition(0, 1, -1, metadata))));
        return ask(new OffsetCommitRequest("g", -1, "", null, -1, offsets))
                .topics()
                .get(0)
                .partitions()
                .get(0)
                .errorCode();
    }

    private <R extends Response> R ask(Request<R> request) {
        return cluster.connect(0).ask(request, request.apiKey().maxVersion()).get();
    }

    private static FetchRequest fetch(List<TopicData<FetchRequest.Partition>> topics) {
        return new FetchRequest(-1, 500, 1, 100, FetchRequest.READ_COMMITTED, 0, -1, topics, List.of(), "");
    }

    private static List<ProduceResponse.Partition> produce(SteppedCluster cluster, int copies, ByteBuffer batch) {
        var data = new TopicData<>(TOPIC, nCopies(copies, new ProduceRequest.Partition(0, List.of(batch))));
        var request = new ProduceRequest(null, (short) 1, 1000, List.of(data));
        return cluster.connect(0).ask(request, 12).get().topics().get(0).partitions();
    }
}
