package io.sluice.broker.internal.message;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.internal.message.dispatch.Requests;
import io.sluice.protocol.internal.message.Frames;
import io.sluice.protocol.internal.message.Request;
import io.sluice.protocol.internal.message.RequestHeader;
import io.sluice.protocol.internal.message.Response;
import io.sluice.protocol.internal.message.TopicData;
import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.message.ApiMessageType;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.requests.ResponseHeader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Every message at every version: we read what Apache's classes read, and write the bytes that they write. */
class MessagesAgainstApacheTest {
    private static final int SEEDS = 25;

    /** Apache's names for the fields that we call something else. */
    private static final Map<String, List<String>> OTHER_NAMES = Map.ofEntries(
            Map.entry("topics", List.of("topicData", "responses", "v3AndBelowTopics", "resultsByTopicV3AndBelow")),
            Map.entry(
                    "partitions",
                    List.of("partitionData", "partitionResponses", "partitionIndexes", "resultsByPartition")),
            Map.entry("name", List.of("topic")),
            Map.entry("message", List.of("batchIndexErrorMessage")),
            Map.entry("errorCode", List.of("partitionErrorCode")),
            Map.entry("forgottenTopics", List.of("forgottenTopicsData")),
            Map.entry("generationId", List.of("generationIdOrMemberEpoch")),
            Map.entry("transactionalId", List.of("v3AndBelowTransactionalId")),
            Map.entry("producerId", List.of("v3AndBelowProducerId")),
            Map.entry("producerEpoch", List.of("v3AndBelowProducerEpoch")));

    @ParameterizedTest
    @EnumSource
    void requests(ApiKey api) throws ReflectiveOperationException {
        for (short version : RandomMessages.versionsOf(api)) {
            for (int seed = 0; seed < SEEDS; seed++) {
                String where = "version " + version + ", seed " + seed + ": request";
                ByteBuffer frame = new RandomMessages(api, version, seed, true).request();
                RequestHeader header = Frames.readRequestHeader(frame);
                assertThat(header)
                        .isEqualTo(new RequestHeader(
                                api, version, RandomMessages.CORRELATION_ID, RandomMessages.CLIENT_ID));
                ApiMessage theirs = ApiMessageType.fromApiKey(api.id()).newRequest();
                theirs.read(new ByteBufferAccessor(frame.duplicate()), version);

                Request<?> ours = Requests.read(header, frame);

                assertThat(frame.remaining()).as(where).isZero();
                assertSameFields(where, ours, theirs);
                assertThat(Frames.asReceived(Frames.request(ours, version, header.correlationId(), header.clientId())))
                        .as(where)
                        .isEqualTo(new RandomMessages(api, version, seed, false).request());
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void responses(ApiKey api) throws ReflectiveOperationException {
        ApiMessageType type = ApiMessageType.fromApiKey(api.id());
        for (short version : RandomMessages.versionsOf(api)) {
            ByteBuffer asked = new RandomMessages(api, version, 0, false).request();
            RequestHeader header = Frames.readRequestHeader(asked);
            Request<?> request = Requests.read(header, asked);
            for (int seed = 0; seed < SEEDS; seed++) {
                String where = "version " + version + ", seed " + seed + ": response";
                ByteBuffer frame = new RandomMessages(api, version, seed, true).response();
                ByteBuffer body = frame.duplicate();
                ResponseHeader.parse(body, type.responseHeaderVersion(version));
                ApiMessage theirs = type.newResponse();
                theirs.read(new ByteBufferAccessor(body), version);

                Response ours = Frames.readResponse(request, version, header.correlationId(), frame);

                assertThat(frame.remaining()).as(where).isZero();
                assertSameFields(where, ours, theirs);
                assertThat(Frames.asReceived(Frames.response(header, ours)))
                        .as(where)
                        .isEqualTo(new RandomMessages(api, version, seed, false).response());
            }
        }
    }

    @Test
    void errorCodesHaveApachesNamesAndRetriability() {
        assertThat(ErrorCode.values()).hasSameSizeAs(Errors.values());
        assertThat(ErrorCode.values()).allSatisfy(ours -> {
            Errors theirs = Errors.forCode(ours.code());
            assertThat(ours.name()).isEqualTo(theirs.name());
            assertThat(ours.isRetriable()).isEqualTo(theirs.exception() instanceof RetriableException);
            assertThat(ErrorCode.forCode(ours.code())).isSameAs(ours);
        });
    }

    /** Also covers the defaults of fields that the version lacks. Null and empty are told apart by the bytes. */
    private static void assertSameFields(String path, Object ours, Object theirs) throws ReflectiveOperationException {
        if (ours instanceof Record) {
            for (RecordComponent field : ours.getClass().getRecordComponents()) {
                // Most messages have no topic ids. Where one has and we lost them, the bytes that we write would
                // differ.
                if (ours instanceof TopicData<?> topic
                        && !topic.hasId()
                        && field.getName().equals("topicId")) continue;
                Object theirField = accessor(theirs.getClass(), field.getName()).invoke(theirs);
                assertSameFields(
                        path + "." + field.getName(), field.getAccessor().invoke(ours), theirField);
            }
        } else if (ours instanceof List<?> list && theirs instanceof Collection<?> collection) {
            assertThat(list.size()).as(path).isEqualTo(collection.size());
            Iterator<?> theirElements = collection.iterator();
            for (Object element : list) {
                assertSameFields(path + "[]", element, theirElements.next());
            }
        } else {
            assertThat(comparable(ours)).as(path).isEqualTo(comparable(theirs));
        }
    }

    private static Object comparable(Object value) {
        if (value instanceof ErrorCode error) return error.code();
        if (value instanceof Uuid id) return new UUID(id.getMostSignificantBits(), id.getLeastSignificantBits());
        if (value instanceof byte[] bytes) return ByteBuffer.wrap(bytes);
        if (value instanceof MemoryRecords records) {
            return records.sizeInBytes() == 0 ? null : List.of(records.buffer());
        }
        if (value instanceof Collection<?> collection && collection.isEmpty()) return null;
        if (new ProduceResponseData.LeaderIdAndEpoch().equals(value)) return null;
        return "".equals(value) ? null : value;
    }

    private static Method accessor(Class<?> type, String name) {
        List<String> others = OTHER_NAMES.getOrDefault(name, List.of());
        return Stream.of(type.getDeclaredMethods())
                .filter(method -> method.getName().equals(name) || others.contains(method.getName()))
                .findFirst()
                .orElseThrow(() -> new AssertionError(type + " has no field " + name));
    }
}
