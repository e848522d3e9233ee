package io.sluice.producer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.common.serialization.Serdes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The stock serializers against Apache's, byte for byte. */
class SerializersTest {
    private final Random random = new Random(20_260_101);

    private <T> void assertSameBytes(
            Serializer<T> ours,
            org.apache.kafka.common.serialization.Serializer<T> apaches,
            Supplier<T> randomValue,
            List<T> edges) {
        List<T> values = new ArrayList<>(edges);
        values.add(null);
        Stream.generate(randomValue).limit(500).forEach(values::add);
        for (T value : values) {
            assertThat(ours.serialize("t", value)).as("%s", value).isEqualTo(apaches.serialize("t", value));
        }
    }

    private String anyText() {
        return random.ints(random.nextInt(20), 0, 0x10000)
                .collect(StringBuilder::new, StringBuilder::appendCodePoint, StringBuilder::append)
                .toString();
    }

    private byte[] anyBytes() {
        byte[] bytes = new byte[random.nextInt(20)];
        random.nextBytes(bytes);
        return bytes;
    }

    private ByteBuffer anyBuffer() {
        byte[] bytes = anyBytes();
        int start = random.nextInt(bytes.length + 1);
        ByteBuffer buffer = switch (random.nextInt(4)) {
            case 0 -> ByteBuffer.wrap(bytes);
            case 1 -> ByteBuffer.wrap(bytes).slice(start, bytes.length - start);
            case 2 -> ByteBuffer.wrap(bytes).asReadOnlyBuffer();
            default -> ByteBuffer.allocateDirect(bytes.length).put(bytes);
        };
        if (random.nextBoolean()) buffer.limit(random.nextInt(buffer.limit() + 1));
        return buffer.position(random.nextInt(buffer.limit() + 1));
    }

    @Test
    void numbers() {
        assertSameBytes(
                new ShortSerializer(),
                Serdes.Short().serializer(),
                () -> (short) random.nextInt(),
                List.of(Short.MIN_VALUE));
        assertSameBytes(
                new IntegerSerializer(), Serdes.Integer().serializer(), random::nextInt, List.of(0, Integer.MIN_VALUE));
        assertSameBytes(
                new LongSerializer(), Serdes.Long().serializer(), random::nextLong, List.of(0L, Long.MIN_VALUE));
        assertSameBytes(
                new FloatSerializer(),
                Serdes.Float().serializer(),
                () -> Float.intBitsToFloat(random.nextInt()),
                List.of(-0f, Float.intBitsToFloat(0x7fc00001)));
        assertSameBytes(
                new DoubleSerializer(),
                Serdes.Double().serializer(),
                () -> Double.longBitsToDouble(random.nextLong()),
                List.of(-0d, Double.longBitsToDouble(0x7ff8000000000001L)));
    }

    @Test
    void booleansBytesAndNothing() {
        assertSameBytes(new BooleanSerializer(), Serdes.Boolean().serializer(), random::nextBoolean, List.of());
        assertSameBytes(new ByteArraySerializer(), Serdes.ByteArray().serializer(), this::anyBytes, List.of());
        assertSameBytes(new VoidSerializer(), Serdes.Void().serializer(), () -> null, List.of());
    }

    @Test
    void buffersOfEveryKindAndPosition() {
        assertSameBytes(new ByteBufferSerializer(), Serdes.ByteBuffer().serializer(), this::anyBuffer, List.of());
    }

    @ParameterizedTest
    @CsvSource({
        "unrelated,UTF-16",
        "serializer.encoding,UTF-16",
        "key.serializer.encoding,ISO-8859-1",
        "value.serializer.encoding,UTF-16LE"
    })
    void textInTheConfiguredEncoding(String setting, String encoding) {
        Map<String, String> configs = Map.of(setting, encoding);
        var text = new StringSerializer();
        var apachesText = Serdes.String().serializer();
        var uuid = new UUIDSerializer();
        var apachesUuid = Serdes.UUID().serializer();
        text.configure(configs, true);
        apachesText.configure(configs, true);
        uuid.configure(configs, true);
        apachesUuid.configure(configs, true);

        assertSameBytes(text, apachesText, this::anyText, List.of("", "\uD83D\uDE00"));
        assertSameBytes(uuid, apachesUuid, () -> new UUID(random.nextLong(), random.nextLong()), List.of());
    }

    @Test
    void unknownEncodingIsNamed() {
        assertThatThrownBy(() -> new StringSerializer().configure(Map.of("serializer.encoding", "UTF-9"), false))
                .isInstanceOf(ConfigException.class)
                .hasMessageContainingAll("serializer.encoding", "UTF-9");
    }
}
