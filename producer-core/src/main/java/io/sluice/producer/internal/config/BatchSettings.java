package io.sluice.producer.internal.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.compression.internal.Codec;
import java.util.List;
import java.util.Objects;

/** Batches, compression and memory. Those that a topic can override are read through {@link TopicSettings}. */
public final class BatchSettings {
    static final Section ROWS = new Section("Batching, compression and memory");

    public static final Setting<Integer> BATCH_SIZE = ROWS.honoured(
            "batch.size",
            Type.intAtLeast(0),
            262_144,
            "A batch is closed at this many bytes, counted as expected after compression; 0 sends each record alone. Memory is taken as a batch grows. Unset, it rises to 1000000 during a backlog at a slow broker, records without a key still change partition every 16384 bytes, which is Apache's default, and with `acks=0` that is the limit. With `acks=0`, bytes are counted before compression.");
    public static final Setting<Long> LINGER_MS = ROWS.honoured(
            "linger.ms",
            Type.MILLIS,
            5L,
            "How long a batch waits for more records. Unset, batches wait only while that gathers records, and the wait ends once a thread blocks on one of the batch's futures and the partition has nothing in flight.");
    public static final Setting<Long> BUFFER_MEMORY = ROWS.honoured(
            "buffer.memory",
            Type.longAtLeast(0),
            33_554_432L,
            "The most bytes held for records that have no outcome yet, bookkeeping included.");
    public static final Setting<Long> MAX_BLOCK_MS = ROWS.honoured(
            "max.block.ms",
            Type.MILLIS,
            60_000L,
            "How long `send` may wait for buffer space, and `partitionsFor` and the transaction calls for an answer.");
    public static final Setting<Integer> MAX_REQUEST_SIZE = ROWS.honoured(
            "max.request.size",
            Type.intAtLeast(0),
            1_048_576,
            "The most bytes of records in one request. A record that is larger before compression fails. Unset, batches share a request up to 1046528 bytes in all, the most that Azure Event Hubs takes, and up to 16 MiB during a backlog at a broker that takes such requests.");
    static final Setting<Codec> COMPRESSION_TYPE = ROWS.honoured(
            "compression.type",
            Type.choice(
                    List.of("none", "gzip", "snappy", "lz4", "zstd"),
                    List.of(Codec.NONE, Codec.GZIP, Codec.SNAPPY, Codec.LZ4, Codec.ZSTD)),
            Codec.NONE,
            "The codec for whole batches. Its library must be on the class path.");
    static final Setting<Integer> COMPRESSION_GZIP_LEVEL = ROWS.honoured(
            "compression.gzip.level", new GzipLevel(), -1, "Higher is smaller and slower; -1 is zlib's own choice.");
    static final Setting<Integer> COMPRESSION_LZ4_LEVEL = ROWS.honoured(
            "compression.lz4.level",
            Type.intBetween(1, 17),
            9,
            "9 selects the fast compressor; any other level selects the much slower high-compression one.");
    static final Setting<Integer> COMPRESSION_ZSTD_LEVEL =
            ROWS.honoured("compression.zstd.level", Type.intBetween(-131_072, 22), 3, "Higher is smaller and slower.");

    static {
        ROWS.noEffect(
                "buffer.memory.allocation.strategy",
                Type.oneOf("full", "incremental"),
                "Memory is always taken incrementally.");
        ROWS.alias("queue.buffering.max.ms", LINGER_MS);
        ROWS.alias("message.max.bytes", MAX_REQUEST_SIZE);
        ROWS.alias("compression.codec", COMPRESSION_TYPE);
    }

    /** Azure Event Hubs closes the connection on a larger request. */
    private static final int PORTABLE_REQUEST_BYTES = 1_046_528;

    /** Half of the default buffer, and well below the 100 MiB of a broker's {@code socket.request.max.bytes}. */
    private static final int LARGE_REQUEST_BYTES = 16 << 20;

    /** More than the fixed fields of a Produce request and its header take in any version. */
    private static final int FIXED_FIELD_BYTES = 64;

    private BatchSettings() {}

    /**
     * How far a Produce request is filled: its batches, with their topic names and partition fields, stay within this
     * many bytes. A batch that is alone in its request may be larger, up to {@link #MAX_REQUEST_SIZE}.
     */
    public static int requestFillBytes(Settings settings) {
        if (settings.isSet(MAX_REQUEST_SIZE)) return settings.get(MAX_REQUEST_SIZE);
        String transactionalId = Objects.requireNonNullElse(settings.orNull(DeliverySettings.TRANSACTIONAL_ID), "");
        int idBytes = settings.clientId().getBytes(UTF_8).length + transactionalId.getBytes(UTF_8).length;
        return Math.min(settings.get(MAX_REQUEST_SIZE), PORTABLE_REQUEST_BYTES - FIXED_FIELD_BYTES - idBytes);
    }

    /** How far a request may be filled during a backlog. A broker may hang up on such a request, which is then sent again. */
    public static int largeRequestFillBytes(Settings settings) {
        boolean mayTry = !settings.isSet(MAX_REQUEST_SIZE) && DeliverySettings.resendsFreely(settings);
        return mayTry ? LARGE_REQUEST_BYTES : requestFillBytes(settings);
    }

    private static final class GzipLevel extends Type<Integer> {
        @Override
        Integer parse(Object given) {
            int level = Objects.requireNonNull(intBetween(-1, 9).parse(given));
            require(level != 0);
            return level;
        }

        @Override
        String allowed() {
            return "a whole number from 1 to 9, or -1";
        }
    }
}
