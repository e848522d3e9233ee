package io.sluice.broker.internal.message;

import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.ApiMessageType;
import org.apache.kafka.common.message.RequestHeaderData;
import org.apache.kafka.common.message.ResponseHeaderData;
import org.apache.kafka.common.protocol.Message;
import org.apache.kafka.common.protocol.MessageUtil;
import org.apache.kafka.common.protocol.types.BoundField;
import org.apache.kafka.common.protocol.types.RawTaggedField;
import org.apache.kafka.common.protocol.types.Schema;
import org.apache.kafka.common.protocol.types.Struct;
import org.apache.kafka.common.protocol.types.TaggedFields;
import org.apache.kafka.common.protocol.types.Type;
import org.apache.kafka.common.record.internal.MemoryRecords;

/** Frames as Apache's classes write them, with every field of the version filled from a seed. */
public final class RandomMessages {
    public static final int CORRELATION_ID = 0x01020304;
    static final String CLIENT_ID = "café";

    private static final Set<String> UNMODELLED_TAGS = Set.of("zk_migration_ready", "topic_config_error_code");
    private static final RawTaggedField FUTURE_FIELD = new RawTaggedField(300, new byte[] {1, 2, 3});

    private final ApiMessageType type;
    private final short version;
    private final Random random;
    private final boolean withUnknownTags;

    /** The same seed gives the same fields with unknown tags as without. */
    public RandomMessages(ApiKey api, short version, long seed, boolean withUnknownTags) {
        this.type = ApiMessageType.fromApiKey(api.id());
        this.version = version;
        this.random = new Random(new Random(seed).nextLong());
        this.withUnknownTags = withUnknownTags;
    }

    public static List<Short> versionsOf(ApiKey api) {
        return IntStream.rangeClosed(api.minVersion(), api.maxVersion())
                .mapToObj(version -> (short) version)
                .toList();
    }

    public ByteBuffer request() {
        RequestHeaderData header = new RequestHeaderData()
                .setRequestApiKey(type.apiKey())
                .setRequestApiVersion(version)
                .setCorrelationId(CORRELATION_ID)
                .setClientId(CLIENT_ID);
        short headerVersion = type.requestHeaderVersion(version);
        if (withUnknownTags && headerVersion == 2) header.unknownTaggedFields().add(FUTURE_FIELD);
        return frame(header, headerVersion, type.requestSchemas()[version]);
    }

    public ByteBuffer response() {
        ResponseHeaderData header = new ResponseHeaderData().setCorrelationId(CORRELATION_ID);
        short headerVersion = type.responseHeaderVersion(version);
        if (withUnknownTags && headerVersion == 1) header.unknownTaggedFields().add(FUTURE_FIELD);
        return frame(header, headerVersion, type.responseSchemas()[version]);
    }

    private ByteBuffer frame(Message header, short headerVersion, Schema schema) {
        ByteBuffer head =
                MessageUtil.toByteBufferAccessor(header, headerVersion).buffer();
        Struct body = struct(schema);
        ByteBuffer frame = ByteBuffer.allocate(head.remaining() + body.sizeOf()).put(head);
        body.writeTo(frame);
        return frame.flip();
    }

    private Struct struct(Schema schema) {
        Struct struct = new Struct(schema);
        for (BoundField field : schema.fields()) {
            struct.set(field, value(field.def.name, field.def.type));
        }
        return struct;
    }

    private Object value(String name, Type fieldType) {
        if (fieldType instanceof Schema schema) return struct(schema);
        if (fieldType instanceof TaggedFields tags) return taggedFields(tags);
        // We read null records as empty ones, so they would not be rewritten as they came.
        if (name.equals("records")) return MemoryRecords.readableRecords(ByteBuffer.wrap(bytes()));
        if (fieldType.isNullable() && random.nextInt(4) == 0) return null;
        if (fieldType.isArray()) return array(name, fieldType, random.nextInt(4));
        if (name.endsWith("error_code")) return errorCode();
        return switch (fieldType.toString().replaceAll("COMPACT_|NULLABLE_", "")) {
            case "BOOLEAN" -> random.nextBoolean();
            case "INT8" -> (byte) random.nextInt();
            case "INT16" -> (short) random.nextInt();
            case "INT32" -> random.nextInt();
            case "INT64" -> random.nextLong();
            case "UUID" -> new Uuid(random.nextLong(), random.nextLong());
            case "STRING" -> random.nextInt(8) == 0 ? "" : name + "é☃".repeat(random.nextInt(30));
            case "BYTES" -> ByteBuffer.wrap(bytes());
            default -> throw new IllegalArgumentException("No values for " + fieldType);
        };
    }

    private Object[] array(String name, Type arrayType, int length) {
        Type element = arrayType.arrayElementType().orElseThrow();
        return Stream.generate(() -> value(name, element)).limit(length).toArray();
    }

    private Map<Integer, Object> taggedFields(TaggedFields tags) {
        Map<Integer, Object> values = new TreeMap<>();
        new TreeMap<>(tags.fields()).forEach((tag, field) -> {
            if (UNMODELLED_TAGS.contains(field.name) || random.nextInt(3) == 0) return;
            // A writer leaves out an empty tagged array.
            values.put(tag, field.type.isArray() ? array(field.name, field.type, 2) : value(field.name, field.type));
        });
        if (withUnknownTags) values.put(FUTURE_FIELD.tag(), FUTURE_FIELD);
        return values;
    }

    private short errorCode() {
        ErrorCode error = ErrorCode.values()[random.nextInt(ErrorCode.values().length)];
        // In ApiVersions this one changes the layout.
        return error == ErrorCode.UNSUPPORTED_VERSION ? 0 : error.code();
    }

    private byte[] bytes() {
        byte[] bytes = new byte[random.nextInt(4) * 70];
        random.nextBytes(bytes);
        return bytes;
    }
}
