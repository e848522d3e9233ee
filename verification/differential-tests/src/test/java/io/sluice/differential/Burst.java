package io.sluice.differential;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.broker.StoredRecord;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/** The records of one round. Each carries its number in the story: in its value's first bytes, or else in a header. */
final class Burst {
    enum Keys {
        NO,
        FEW,
        UNIQUE,
        /** Null, empty and binary keys. */
        ODD
    }

    enum Filling {
        TEXT,
        ZEROS,
        NOISE,
        /** Makes an estimate of the compression ratio wrong halfway through. */
        ZEROS_THEN_NOISE
    }

    enum Extra {
        VARIED_SIZES,
        HEADERS,
        TOMBSTONES,
        UNORDERED_TIMESTAMPS
    }

    enum Pace {
        AT_ONCE,
        STEADILY,
        /** Each record is awaited, so both producers make the same requests. */
        ONE_BY_ONE
    }

    private static final String ID_HEADER = "id";
    private static final long NOW_MILLIS = System.currentTimeMillis();
    private static final int SOURCE_BYTES = 1 << 21;
    private static final byte[] NOISE = new byte[SOURCE_BYTES];
    private static final byte[] TEXT = new byte[SOURCE_BYTES];

    static {
        SplittableRandom random = new SplittableRandom(0);
        random.nextBytes(NOISE);
        ByteBuffer text = ByteBuffer.wrap(TEXT);
        while (text.remaining() > 100) {
            text.put(("{\"order\":" + random.nextInt(100_000) + ",\"state\":\"paid\"}").getBytes(UTF_8));
        }
    }

    final int count;
    final List<String> topics;
    Pace pace = Pace.AT_ONCE;
    int spreadMillis;

    private final int valueBytes;
    private final Set<Extra> extras = EnumSet.noneOf(Extra.class);
    private final Map<Integer, Integer> outsized = new TreeMap<>();
    private Keys keys = Keys.UNIQUE;
    private Filling filling = Filling.TEXT;
    private int namedPartitions;
    private int fromTheFuture = -1;

    Burst(int count, int valueBytes, String... topics) {
        this.count = count;
        this.valueBytes = valueBytes;
        this.topics = List.of(topics);
    }

    Burst keys(Keys kind) {
        keys = kind;
        return this;
    }

    Burst filledWith(Filling kind) {
        filling = kind;
        return this;
    }

    Burst with(Extra extra) {
        extras.add(extra);
        return this;
    }

    /** Each record names one of the first so many partitions. */
    Burst namingPartitions(int partitions) {
        namedPartitions = partitions;
        return this;
    }

    Burst withOutsized(int index, int bytes) {
        outsized.put(index, bytes);
        return this;
    }

    /** One record has a timestamp that a broker refuses by default. */
    Burst withFutureTimestamp(int index) {
        fromTheFuture = index;
        return this;
    }

    Burst spreadOver(int millis) {
        pace = Pace.STEADILY;
        spreadMillis = millis;
        return this;
    }

    Burst oneByOne() {
        pace = Pace.ONE_BY_ONE;
        return this;
    }

    /** The same records on every call. */
    List<ProducerRecord<byte[], byte[]>> records(int firstId) {
        SplittableRandom random = new SplittableRandom(firstId);
        List<ProducerRecord<byte[], byte[]>> records = new ArrayList<>(count);
        for (int index = 0; index < count; index++) {
            int id = firstId + index;
            byte[] value = value(index, random);
            ProducerRecord<byte[], byte[]> record = new ProducerRecord<>(
                    topics.get(random.nextInt(topics.size())),
                    namedPartitions > 0 ? random.nextInt(namedPartitions) : null,
                    timestamp(index, random),
                    key(id, random),
                    value);
            if (extras.contains(Extra.HEADERS)) {
                record.headers().add("trace", slice(NOISE, random.nextInt(40), random));
                record.headers().add("trace", null).add("größe", new byte[0]);
            }
            if (value != null && value.length >= Integer.BYTES) {
                ByteBuffer.wrap(value).putInt(id);
            } else {
                record.headers().add(ID_HEADER, Integer.toString(id).getBytes(UTF_8));
            }
            records.add(record);
        }
        return records;
    }

    static int idOf(StoredRecord record) {
        String header = record.headerText(ID_HEADER);
        return header != null
                ? Integer.parseInt(header)
                : ByteBuffer.wrap(record.value()).getInt();
    }

    private byte @Nullable [] key(int id, SplittableRandom random) {
        return switch (keys) {
            case NO -> null;
            case FEW -> ("customer-" + random.nextInt(5)).getBytes(UTF_8);
            case UNIQUE -> ("order-" + id).getBytes(UTF_8);
            case ODD -> random.nextInt(8) == 0 ? null : slice(NOISE, random.nextInt(12), random);
        };
    }

    private byte @Nullable [] value(int index, SplittableRandom random) {
        if (extras.contains(Extra.TOMBSTONES) && random.nextInt(5) == 0) return null;
        int usual = extras.contains(Extra.VARIED_SIZES) ? random.nextInt(2 * valueBytes + 1) : valueBytes;
        int size = outsized.getOrDefault(index, usual);
        return switch (filling) {
            case TEXT -> slice(TEXT, size, random);
            case ZEROS -> new byte[size];
            case NOISE -> slice(NOISE, size, random);
            case ZEROS_THEN_NOISE -> index < count / 2 ? new byte[size] : slice(NOISE, size, random);
        };
    }

    private @Nullable Long timestamp(int index, SplittableRandom random) {
        if (index == fromTheFuture) return NOW_MILLIS + Duration.ofDays(365).toMillis();
        if (extras.contains(Extra.UNORDERED_TIMESTAMPS)) return NOW_MILLIS - 1 - random.nextInt(3_600_000);
        return null;
    }

    private static byte[] slice(byte[] source, int size, SplittableRandom random) {
        byte[] bytes = new byte[size];
        System.arraycopy(source, random.nextInt(SOURCE_BYTES - size), bytes, 0, size);
        return bytes;
    }

    static String inWords(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }

    @Override
    public String toString() {
        List<String> parts = new ArrayList<>();
        parts.add("send %d x %d B of %s to %s".formatted(count, valueBytes, inWords(filling), topics));
        parts.add(inWords(keys) + " keys");
        if (namedPartitions > 0) parts.add("naming partitions below " + namedPartitions);
        extras.forEach(extra -> parts.add(inWords(extra)));
        outsized.forEach((index, bytes) -> parts.add("number " + index + " has " + bytes + " B"));
        if (fromTheFuture >= 0) parts.add("number " + fromTheFuture + " is dated next year");
        parts.add(pace == Pace.STEADILY ? "over " + spreadMillis + " ms" : inWords(pace));
        return String.join(", ", parts);
    }
}
