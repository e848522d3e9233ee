package io.sluice.it.broker;

import static io.sluice.protocol.internal.message.FetchRequest.READ_UNCOMMITTED;
import static io.sluice.protocol.internal.wire.ErrorCode.CORRUPT_MESSAGE;
import static io.sluice.protocol.internal.wire.ErrorCode.ILLEGAL_SASL_STATE;
import static io.sluice.protocol.internal.wire.ErrorCode.INVALID_PRODUCER_EPOCH;
import static io.sluice.protocol.internal.wire.ErrorCode.INVALID_RECORD;
import static io.sluice.protocol.internal.wire.ErrorCode.INVALID_REQUEST;
import static io.sluice.protocol.internal.wire.ErrorCode.INVALID_REQUIRED_ACKS;
import static io.sluice.protocol.internal.wire.ErrorCode.INVALID_TIMESTAMP;
import static io.sluice.protocol.internal.wire.ErrorCode.INVALID_TOPIC_EXCEPTION;
import static io.sluice.protocol.internal.wire.ErrorCode.MESSAGE_TOO_LARGE;
import static io.sluice.protocol.internal.wire.ErrorCode.NONE;
import static io.sluice.protocol.internal.wire.ErrorCode.OFFSET_OUT_OF_RANGE;
import static io.sluice.protocol.internal.wire.ErrorCode.OUT_OF_ORDER_SEQUENCE_NUMBER;
import static io.sluice.protocol.internal.wire.ErrorCode.REBOOTSTRAP_REQUIRED;
import static io.sluice.protocol.internal.wire.ErrorCode.UNKNOWN_TOPIC_ID;
import static io.sluice.protocol.internal.wire.ErrorCode.UNKNOWN_TOPIC_OR_PARTITION;
import static io.sluice.protocol.internal.wire.ErrorCode.UNSUPPORTED_COMPRESSION_TYPE;
import static io.sluice.protocol.internal.wire.ErrorCode.UNSUPPORTED_VERSION;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.compression.internal.Codec;
import io.sluice.protocol.internal.message.ApiVersionsRequest;
import io.sluice.protocol.internal.message.ApiVersionsResponse;
import io.sluice.protocol.internal.message.FetchResponse;
import io.sluice.protocol.internal.message.Frames;
import io.sluice.protocol.internal.message.MetadataRequest;
import io.sluice.protocol.internal.message.MetadataResponse;
import io.sluice.protocol.internal.message.ProduceRequest;
import io.sluice.protocol.internal.message.ProduceResponse;
import io.sluice.protocol.internal.message.SaslAuthenticateRequest;
import io.sluice.protocol.internal.message.SaslHandshakeRequest;
import io.sluice.protocol.internal.message.TopicData;
import io.sluice.protocol.internal.record.BatchHeader;
import io.sluice.protocol.internal.record.RecordBatch;
import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.ErrorCode;
import io.sluice.realkafka.internal.Await;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Raw requests to one partition get the same answers from real Kafka and from the mini-broker. */
@ParameterizedClass
@EnumSource(Subject.class)
class ProduceConformanceTest {
    private final Subject subject;
    private final RawClient client;
    private String topic;

    ProduceConformanceTest(Subject subject) {
        this.subject = subject;
        this.client = new RawClient(subject.bootstrapServers());
    }

    @AfterEach
    void disconnect() throws IOException {
        client.close();
    }

    @Test
    void duplicateGetsItsOriginalOffsetAndTimestamp() {
        long id = begin(Map.of());
        assertStored(Batch.of(2).from(id, 0, 0), 0);
        Batch second = Batch.of(3).from(id, 0, 2);
        assertThat(client.produce(topic, second).logAppendTimeMs()).isEqualTo(-1);

        ProduceResponse.Partition repeat = client.produce(topic, second);

        assertThat(repeat.errorCode()).isEqualTo(NONE);
        assertThat(repeat.baseOffset()).isEqualTo(2);
        assertThat(repeat.logAppendTimeMs()).isEqualTo(second.timestamp());
        assertThat(endOffset()).isEqualTo(5);
    }

    @Test
    void gapsAndOverlapsAreOutOfOrder() {
        long id = begin(Map.of());
        assertStored(Batch.of(3).from(id, 0, 0), 0);

        assertRefused(Batch.of(1).from(id, 0, 4), OUT_OF_ORDER_SEQUENCE_NUMBER);
        assertRefused(Batch.of(2).from(id, 0, 0), OUT_OF_ORDER_SEQUENCE_NUMBER);
        assertRefused(Batch.of(2).from(id, 0, 2), OUT_OF_ORDER_SEQUENCE_NUMBER);
        assertStored(Batch.of(1).from(id, 0, 3), 3);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 7})
    void partsOfAWrittenBatchAreOutOfOrder(int first) {
        long id = begin(Map.of());
        assertStored(Batch.of(4).from(id, 0, first), 0);

        assertRefused(Batch.of(2).from(id, 0, first), OUT_OF_ORDER_SEQUENCE_NUMBER);
        assertRefused(Batch.of(2).from(id, 0, first + 2), OUT_OF_ORDER_SEQUENCE_NUMBER);

        assertStored(Batch.of(4).from(id, 0, first), 0);
        assertStored(Batch.of(1).from(id, 0, first + 4), 4);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 7})
    void lateWholeIsOutOfOrderOnceItsFirstPartIsWritten(int first) {
        long id = begin(Map.of());
        Batch whole = Batch.of(4).from(id, 0, first);

        assertStored(Batch.of(2).from(id, 0, first), 0);
        assertRefused(whole, OUT_OF_ORDER_SEQUENCE_NUMBER);
        assertStored(Batch.of(2).from(id, 0, first + 2), 2);
        assertRefused(whole, OUT_OF_ORDER_SEQUENCE_NUMBER);

        assertThat(endOffset()).isEqualTo(4);
    }

    @Test
    void withoutStateASecondPartIsWrittenAndShutsOutTheFirst() {
        long id = begin(Map.of());

        assertStored(Batch.of(2).from(id, 0, 2), 0);

        assertRefused(Batch.of(2).from(id, 0, 0), OUT_OF_ORDER_SEQUENCE_NUMBER);
        assertRefused(Batch.of(4).from(id, 0, 0), OUT_OF_ORDER_SEQUENCE_NUMBER);
    }

    @Test
    void partsPushEachOtherOutOfTheWindow() {
        long id = begin(Map.of());
        for (int part = 0; part < 6; part++) assertStored(Batch.of(2).from(id, 0, 2 * part), 2 * part);

        assertRefused(Batch.of(2).from(id, 0, 0), OUT_OF_ORDER_SEQUENCE_NUMBER);
        assertRefused(Batch.of(12).from(id, 0, 0), OUT_OF_ORDER_SEQUENCE_NUMBER);
        assertStored(Batch.of(2).from(id, 0, 2), 2);
    }

    @Test
    void writtenBatchIsTooLargeToRetryOnceTheLimitIsLowered() {
        long id = begin(Map.of());
        Batch whole = Batch.ofSize(1000).add("key", new byte[1], 0).from(id, 0, 0);
        assertStored(whole, 0);

        subject.configure(topic, "max.message.bytes", "1000");
        Await.until("the limit applies", () -> client.produce(topic, whole).errorCode() == MESSAGE_TOO_LARGE);

        assertRefused(Batch.ofSize(1000).from(id, 0, 0), OUT_OF_ORDER_SEQUENCE_NUMBER);
        assertRefused(Batch.of(1).from(id, 0, 1), OUT_OF_ORDER_SEQUENCE_NUMBER);
        assertStored(Batch.of(1).from(id, 0, 2), 2);
    }

    @Test
    void fiveBatchesAreRemembered() {
        long id = begin(Map.of());
        for (int sequence = 0; sequence < 6; sequence++) {
            assertStored(Batch.of(1).from(id, 0, sequence), sequence);
        }

        assertStored(Batch.of(1).from(id, 0, 1), 1);
        assertRefused(Batch.of(1).from(id, 0, 0), OUT_OF_ORDER_SEQUENCE_NUMBER);
    }

    @Test
    void higherEpochStartsAtZeroAndFencesTheLower() {
        long id = begin(Map.of());
        assertStored(Batch.of(1).from(id, 0, 0), 0);

        assertRefused(Batch.of(1).from(id, 1, 1), OUT_OF_ORDER_SEQUENCE_NUMBER);
        assertStored(Batch.of(1).from(id, 1, 0), 1);
        assertRefused(Batch.of(1).from(id, 0, 0), INVALID_PRODUCER_EPOCH);
        assertRefused(Batch.of(1).from(id, 0, 1), INVALID_PRODUCER_EPOCH);
    }

    @Test
    void unknownProducerMayStartAnywhereAndSequencesWrap() {
        long id = begin(Map.of());
        assertStored(Batch.of(1), 0);

        assertStored(Batch.of(3).from(id, 0, Integer.MAX_VALUE - 1), 1);
        assertStored(Batch.of(1).from(id, 0, 1), 4);
    }

    @Test
    void unknownProducerOnAnEmptyPartition() {
        long id = begin(Map.of());

        assertStored(Batch.of(1).from(id, 0, 7), 0);
    }

    @Test
    void producersOutliveTheirDeletedRecords() {
        long id = begin(Map.of());
        assertStored(Batch.of(2).from(id, 0, 0), 0);
        Await.result(subject.admin()
                .deleteRecords(Map.of(new TopicPartition(topic, 0), RecordsToDelete.beforeOffset(2)))
                .all());

        assertRefused(Batch.of(1).from(id, 0, 5), OUT_OF_ORDER_SEQUENCE_NUMBER);
        assertThat(client.produce(topic, Batch.of(1).from(id, 0, 2)).logStartOffset())
                .isEqualTo(2);
        assertThat(client.fetch(topic, 1, READ_UNCOMMITTED, 1000).errorCode()).isEqualTo(OFFSET_OUT_OF_RANGE);
    }

    @Test
    void sizeLimitCountsTheCompressedBatchWithItsHeader() {
        begin(Map.of("max.message.bytes", "1000"));

        assertStored(Batch.ofSize(1000), 0);
        assertRefused(Batch.ofSize(1001), MESSAGE_TOO_LARGE);
        assertStored(Batch.ofSize(5000).compressed(Codec.GZIP), 1);
    }

    @Test
    void sizeIsCheckedBeforeDuplicates() {
        long id = begin(Map.of("max.message.bytes", "1000"));
        assertStored(Batch.of(1).from(id, 0, 0), 0);

        assertRefused(Batch.ofSize(1001).from(id, 0, 0), MESSAGE_TOO_LARGE);
    }

    @Test
    void sizeIsCheckedAgainAfterRecompression() {
        begin(Map.of("max.message.bytes", "1000", "compression.type", "uncompressed"));

        assertRefused(Batch.ofSize(5000).compressed(Codec.GZIP), MESSAGE_TOO_LARGE);
    }

    @ParameterizedTest
    @ValueSource(strings = {"producer", "lz4"})
    void decompressedLimitAppliesToEachCompressedRecordAndNamesNone(String topicCodec) {
        begin(Map.of("max.decompressed.message.bytes", "1000", "compression.type", topicCodec));
        byte[] fits = new byte[990]; // the other fields of a record with this key take 10 bytes
        byte[] tooLarge = new byte[991];

        assertStored(Batch.of(0).add("key", fits, 0).add("key", fits, 0).compressed(Codec.GZIP), 0);
        assertThat(assertRefused(Batch.of(1).add("key", tooLarge, 0).compressed(Codec.GZIP), INVALID_RECORD)
                        .recordErrors())
                .isEmpty();
        assertStored(Batch.of(0).add("key", tooLarge, 0), 2);
    }

    @Test
    void topicCodecReplacesTheProducers() {
        begin(Map.of("compression.type", "lz4"));
        for (Codec codec : Codec.values()) assertStored(Batch.of(1).compressed(codec), codec.ordinal());

        assertThat(stored()).extracting(RecordBatch::codec).containsOnly(Codec.LZ4);
        assertThat(subject.topics().read(topic)).hasSize(Codec.values().length);
    }

    @Test
    void badChecksumIsCorrupt() {
        begin(Map.of());
        ByteBuffer bytes = Batch.of(1).bytes();
        bytes.put(bytes.limit() - 2, (byte) 99);

        assertThat(errorOf(-1, 0, 12, bytes)).isEqualTo(CORRUPT_MESSAGE);
        assertThat(endOffset()).isZero();
    }

    @Test
    void malformedBatchesAreInvalid() {
        long id = begin(Map.of());

        assertRefused(Batch.of(1).atOffset(1), INVALID_RECORD);
        assertRefused(Batch.of(2).miscountedBy(1), INVALID_RECORD);
        assertRefused(Batch.of(0), INVALID_RECORD);
        assertRefused(Batch.of(1).flagged(BatchHeader.CONTROL), INVALID_RECORD);
        assertRefused(Batch.of(1).from(id, 0, -1), INVALID_RECORD);
        assertThat(errorOf(-1, 0, 12, Batch.of(1).bytes(), Batch.of(1).bytes())).isEqualTo(INVALID_RECORD);
        assertThat(errorOf(-1, 0, 12, Batch.of(1).bytes().limit(65))).isEqualTo(INVALID_RECORD);
        assertThat(endOffset()).isZero();
    }

    @Test
    void compactedTopicNamesTheRecordsWithoutKeys() {
        begin(Map.of("cleanup.policy", "compact"));
        Batch batch =
                Batch.of(1).add(null, new byte[1], 0).add("key", new byte[1], 0).add(null, new byte[1], 0);

        assertThat(assertRefused(batch, INVALID_RECORD).recordErrors())
                .extracting(ProduceResponse.RecordError::batchIndex)
                .containsExactly(1, 3);
    }

    @Test
    void timestampsMayBeOldButNotFarAhead() {
        begin(Map.of("retention.ms", "-1"));
        Batch ahead = Batch.of(1).add("key", new byte[1], Duration.ofHours(2).toMillis());

        assertThat(assertRefused(ahead, INVALID_TIMESTAMP).recordErrors())
                .extracting(ProduceResponse.RecordError::batchIndex)
                .containsExactly(1);
        assertStored(Batch.of(1).add("key", new byte[1], -Duration.ofDays(400).toMillis()), 0);
    }

    @Test
    void logAppendTimeIsStampedAndReported() {
        begin(Map.of("message.timestamp.type", "LogAppendTime"));

        long stamp = client.produce(
                        topic,
                        Batch.of(1).add("key", new byte[1], Duration.ofDays(1).toMillis()))
                .logAppendTimeMs();

        assertThat(subject.topics().read(topic))
                .extracting(ConsumerRecord::timestamp)
                .containsExactly(stamp, stamp);
    }

    @Test
    void wrongAddressesAcksAndCodecsAreRefused() {
        begin(Map.of());

        assertThat(errorOf(-1, 1, 12, Batch.of(1).bytes())).isEqualTo(UNKNOWN_TOPIC_OR_PARTITION);
        assertThat(client.produce("never-created", Batch.of(1)).errorCode()).isEqualTo(UNKNOWN_TOPIC_OR_PARTITION);
        assertThat(errorOf(2, 0, 12, Batch.of(1).bytes())).isEqualTo(INVALID_REQUIRED_ACKS);
        assertThat(errorOf(-1, 0, 6, Batch.of(1).compressed(Codec.ZSTD).bytes()))
                .isEqualTo(UNSUPPORTED_COMPRESSION_TYPE);
    }

    @Test
    void minimumInSyncIsCappedAtTheReplicaCount() {
        begin(Map.of("min.insync.replicas", "2"));

        assertStored(Batch.of(1), 0);
    }

    @Test
    void withoutAcksSuccessIsSilentAndFailureDisconnects() throws IOException {
        begin(Map.of());
        client.send(RawClient.request(null, 0, topic, 0, Batch.of(1).bytes()), 12);
        assertStored(Batch.of(1), 1);

        client.send(RawClient.request(null, 0, topic, 1, Batch.of(1).bytes()), 12);

        assertThat(client.isCutOff()).isTrue();
    }

    @Test
    void fetchStartsWithTheWholeBatchThatHoldsTheOffset() {
        begin(Map.of());
        for (int batch = 0; batch < 3; batch++) assertStored(Batch.of(3), 3 * batch);

        FetchResponse.Partition fetched = client.fetch(topic, 4, READ_UNCOMMITTED, 1);

        assertThat(RecordBatch.readAll(fetched.records()))
                .extracting(RecordBatch::baseOffset)
                .containsExactly(3L);
        assertThat(client.fetch(topic, 9, READ_UNCOMMITTED, 1).errorCode()).isEqualTo(NONE);
        assertThat(client.fetch(topic, 10, READ_UNCOMMITTED, 1).errorCode()).isEqualTo(OFFSET_OUT_OF_RANGE);
    }

    @Test
    void tooNewApiVersionsIsAnsweredInTheOldestFormat() {
        ByteBuffer request = Frames.asReceived(Frames.request(new ApiVersionsRequest("raw", "1"), (short) 3, 1, "raw"));
        client.sendFrame(request.putShort(Short.BYTES, (short) 99));

        ApiVersionsResponse response =
                Frames.readResponse(new ApiVersionsRequest("raw", "1"), (short) 0, 1, client.readFrame());

        assertThat(response.errorCode()).isEqualTo(UNSUPPORTED_VERSION);
        assertThat(response.versionsOf(ApiKey.API_VERSIONS)).isNotNull();
        assertThat(client.call(new ApiVersionsRequest("no spaces", "1"), 3).errorCode())
                .isEqualTo(INVALID_REQUEST);
    }

    @Test
    void apiVersionsIsRefusedIfItNamesAnotherClusterOrNode() {
        MetadataResponse metadata = client.call(MetadataRequest.forTopics(List.of(), false), 12);
        String cluster = metadata.clusterId();
        int node = metadata.brokers().get(0).nodeId();
        ApiVersionsRequest request = new ApiVersionsRequest("raw", "1");

        assertThat(Stream.of(
                                request,
                                request.addressedTo(cluster, node),
                                request.addressedTo("another", node),
                                request.addressedTo(cluster, node + 1),
                                request.addressedTo(cluster, ApiVersionsRequest.ANY_NODE))
                        .map(each -> client.call(each, 5).errorCode()))
                .containsExactly(NONE, NONE, REBOOTSTRAP_REQUIRED, REBOOTSTRAP_REQUIRED, INVALID_REQUEST);
    }

    @Test
    void produceFindsATopicByItsIdAlone() {
        begin(Map.of());
        UUID id = client.call(MetadataRequest.forTopics(List.of(topic), false), 12)
                .topics()
                .get(0)
                .topicId();

        assertThat(Stream.of(id, new UUID(1, 2)).map(each -> {
                    var data = new TopicData<>(
                            topic,
                            each,
                            List.of(new ProduceRequest.Partition(
                                    0, List.of(Batch.of(1).bytes()))));
                    var answer = client.call(new ProduceRequest(null, (short) -1, 60_000, List.of(data)), 13)
                            .topics()
                            .get(0);
                    assertThat(answer.name()).isEqualTo(topic);
                    return answer.partitions().get(0).errorCode();
                }))
                .containsExactly(NONE, UNKNOWN_TOPIC_ID);
    }

    @Test
    void metadataTellsIllegalNamesFromUnknownOnes() {
        MetadataResponse illegal = client.call(MetadataRequest.forTopics(List.of("a b"), true), 12);
        MetadataResponse unknown = client.call(MetadataRequest.forTopics(List.of("never-created"), false), 12);

        assertThat(illegal.topics().get(0).errorCode()).isEqualTo(INVALID_TOPIC_EXCEPTION);
        assertThat(unknown.topics().get(0).errorCode()).isEqualTo(UNKNOWN_TOPIC_OR_PARTITION);
    }

    @Test
    void saslOnAPlainPortIsAnIllegalState() {
        assertThat(client.call(new SaslHandshakeRequest("PLAIN"), 1).errorCode())
                .isEqualTo(ILLEGAL_SASL_STATE);
        assertThat(client.call(new SaslAuthenticateRequest(new byte[1]), 1).errorCode())
                .isEqualTo(ILLEGAL_SASL_STATE);
    }

    /** Creates the test's topic, and returns a producer id for it. */
    private long begin(Map<String, String> settings) {
        topic = subject.topics().fresh("conformance", 1, settings);
        return client.newProducerId();
    }

    private void assertStored(Batch batch, long offset) {
        ProduceResponse.Partition outcome = client.produce(topic, batch);
        assertThat(outcome.errorCode()).as(outcome.toString()).isEqualTo(NONE);
        assertThat(outcome.baseOffset()).isEqualTo(offset);
    }

    private ProduceResponse.Partition assertRefused(Batch batch, ErrorCode error) {
        ProduceResponse.Partition outcome = client.produce(topic, batch);
        assertThat(outcome.errorCode()).as(outcome.toString()).isEqualTo(error);
        assertThat(outcome.baseOffset()).isEqualTo(-1);
        return outcome;
    }

    private ErrorCode errorOf(int acks, int partition, int version, ByteBuffer... records) {
        return client.produce(RawClient.request(null, acks, topic, partition, records), version)
                .errorCode();
    }

    private List<RecordBatch> stored() {
        return RecordBatch.readAll(
                client.fetch(topic, 0, READ_UNCOMMITTED, 1 << 20).records());
    }

    private long endOffset() {
        return client.fetch(topic, 0, READ_UNCOMMITTED, 1).highWatermark();
    }
}
