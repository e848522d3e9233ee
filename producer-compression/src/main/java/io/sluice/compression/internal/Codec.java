package io.sluice.compression.internal;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Kafka's compression types. A codec's library is not touched until that codec is used. */
public enum Codec {
    NONE(0, 0, 0, 0, "the JDK"),
    GZIP(1, 1, 9, -1, "the JDK"),
    SNAPPY(2, 0, 0, 0, "org.xerial.snappy:snappy-java"),
    LZ4(3, 1, 17, 9, "at.yawk.lz4:lz4-java"),
    ZSTD(4, -131072, 22, 3, "com.github.luben:zstd-jni 1.5.2-1 or later");

    private static final Codec[] BY_ID = values();

    static {
        // A named module, as in an image made by jlink, cannot use a library on the class path unless it asks to.
        Codec.class.getModule().addReads(ClassLoader.getSystemClassLoader().getUnnamedModule());
    }

    private final int id;
    private final int minLevel;
    private final int maxLevel;
    private final int defaultLevel;
    private final String library;

    Codec(int id, int minLevel, int maxLevel, int defaultLevel, String library) {
        this.id = id;
        this.minLevel = minLevel;
        this.maxLevel = maxLevel;
        this.defaultLevel = defaultLevel;
        this.library = library;
    }

    /** The codec with this number in a batch's attributes, or null if there is none. */
    public static @Nullable Codec forId(int id) {
        return id >= 0 && id < BY_ID.length ? BY_ID[id] : null;
    }

    /** The codec that {@code compression.type} calls this, in any letter case, or null if there is none. */
    public static @Nullable Codec forName(String name) {
        for (Codec codec : BY_ID) {
            if (codec.name().equalsIgnoreCase(name)) return codec;
        }
        return null;
    }

    public int id() {
        return id;
    }

    /** The name as {@code compression.type} spells it. */
    public String configName() {
        return name().toLowerCase(Locale.ROOT);
    }

    public int minLevel() {
        return minLevel;
    }

    public int maxLevel() {
        return maxLevel;
    }

    /** Always accepted, although gzip's -1 lies outside its range. */
    public int defaultLevel() {
        return defaultLevel;
    }

    public boolean acceptsLevel(int level) {
        return level == defaultLevel || (level >= minLevel && level <= maxLevel);
    }

    /**
     * Loads the codec's library, native code included.
     *
     * @throws CodecUnavailableException if it is missing, is too old or does not run on this machine
     */
    public void checkAvailable() {
        try (Compressor trial = newCompressor(defaultLevel)) {
            trial.compress(new byte[1], 0, 1, new byte[trial.maxCompressedBytes(1)], 0);
        } catch (LinkageError e) {
            throw new CodecUnavailableException(configName(), library, e);
        }
    }

    /**
     * A compressor, to be reused for many batches and then closed.
     *
     * @throws CodecUnavailableException if the library is missing or does not run on this machine
     */
    public Compressor newCompressor(int level) {
        if (!acceptsLevel(level)) {
            throw new IllegalArgumentException(
                    "%s has levels %d to %d, not %d".formatted(configName(), minLevel, maxLevel, level));
        }
        try {
            return switch (this) {
                case NONE -> new Uncompressed();
                case GZIP -> new GzipFormat(level);
                case SNAPPY -> new SnappyFormat();
                case LZ4 -> new Lz4Format(level);
                case ZSTD -> new ZstdFormat(level);
            };
        } catch (LinkageError e) {
            throw new CodecUnavailableException(configName(), library, e);
        }
    }

    /**
     * Decompresses the remaining bytes, without moving their position. The result has an accessible array, which for
     * {@link #NONE} may be the input's.
     *
     * @throws DecompressionException if the bytes are corrupt or would yield more than {@code maxBytes}
     */
    public ByteBuffer decompress(ByteBuffer compressed, int maxBytes) {
        ByteBuffer source = compressed.hasArray()
                ? compressed.slice()
                : ByteBuffer.allocate(compressed.remaining())
                        .put(compressed.duplicate())
                        .flip();
        try {
            return switch (this) {
                case NONE -> Uncompressed.decompress(source, maxBytes);
                case GZIP -> GzipFormat.decompress(source, maxBytes);
                case SNAPPY -> SnappyFormat.decompress(source, maxBytes);
                case LZ4 -> Lz4Format.decompress(source, maxBytes);
                case ZSTD -> ZstdFormat.decompress(source, maxBytes);
            };
        } catch (IOException e) {
            throw DecompressionException.corrupt(configName(), e);
        } catch (LinkageError e) {
            throw new CodecUnavailableException(configName(), library, e);
        }
    }
}
