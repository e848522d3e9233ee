package io.sluice.compression.internal;

import java.util.ArrayList;
import java.util.List;

/** Keeps one compressor for each codec and level that has been asked for. One thread at a time. */
public final class Compressors implements AutoCloseable {
    private record Configured(Codec codec, int level, Compressor compressor) {}

    private final List<Configured> made = new ArrayList<>(1);

    public Compressor get(Codec codec, int level) {
        for (Configured known : made) {
            if (known.codec() == codec && known.level() == level) {
                return known.compressor();
            }
        }
        Compressor compressor = codec.newCompressor(level);
        made.add(new Configured(codec, level, compressor));
        return compressor;
    }

    /** Frees them all. It can be used again afterwards. */
    @Override
    public void close() {
        while (!made.isEmpty()) {
            made.remove(made.size() - 1).compressor().close();
        }
    }
}
