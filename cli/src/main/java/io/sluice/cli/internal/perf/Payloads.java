package io.sluice.cli.internal.perf;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.sluice.cli.internal.common.Terminal;
import io.sluice.cli.internal.common.Units;
import io.sluice.cli.internal.common.UsageException;
import io.sluice.cli.internal.input.Framing;
import io.sluice.cli.internal.input.LineReader;
import io.sluice.cli.internal.input.OpenSource;
import io.sluice.cli.internal.input.Source;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;

/** Where the values come from. An array is valid until the next call, which is as long as {@code send} needs it. */
interface Payloads {
    /** Large beside a batch, so that a codec seldom sees the same letters twice. */
    int LETTER_POOL_BYTES = 16 << 20;

    byte[] next(long index, SplittableRandom random);

    static Payloads counting() {
        return (index, random) -> Long.toString(index).getBytes(US_ASCII);
    }

    /** Random capital letters. They are drawn beforehand, so that making them is not what is measured. */
    static Payloads letters(int size, long seed) {
        UsageException.require(size >= 0, "--record-size must be 0 or more");
        UsageException.require(
                size <= affordableBytes(),
                "--record-size is above a quarter of the heap; lower it, or raise -Xmx in JAVA_OPTS");
        SplittableRandom source = new SplittableRandom(seed);
        byte[] pool = new byte[LETTER_POOL_BYTES + size];
        for (int i = 0; i < pool.length; i++) pool[i] = (byte) ('A' + source.nextInt(26));
        byte[] value = new byte[size];
        return (index, random) -> {
            System.arraycopy(pool, random.nextInt(LETTER_POOL_BYTES), value, 0, size);
            return value;
        };
    }

    /** The lines that are not empty, picked at random. */
    static Payloads lines(Source source, Framing framing, Terminal terminal) {
        long limitBytes = affordableBytes();
        int overheadBytesPerLine = 24;
        List<byte[]> lines = new ArrayList<>();
        try (OpenSource input = source.open(terminal, new AtomicLong())) {
            LineReader reader = input.lines(framing, false, (int) (limitBytes / 4));
            for (long heldBytes = 0; reader.next(); ) {
                heldBytes += overheadBytesPerLine + reader.end() - reader.start();
                if (reader.isTooLong() || heldBytes > limitBytes) {
                    throw new UsageException("The payloads of " + source.name() + " are held in memory, and may take "
                            + Units.size(limitBytes)
                            + ", one line a quarter of that; use a part of the file, or raise -Xmx in JAVA_OPTS");
                }
                if (reader.end() > reader.start()) {
                    lines.add(Arrays.copyOfRange(reader.bytes(), reader.start(), reader.end()));
                }
            }
        } catch (IOException e) {
            throw new UsageException("Cannot read " + source.name() + ": " + e.getMessage());
        }
        if (lines.isEmpty()) throw new UsageException(source.name() + " holds no payload");
        return (index, random) -> lines.get(random.nextInt(lines.size()));
    }

    private static long affordableBytes() {
        return Math.min(Runtime.getRuntime().maxMemory() / 4, 1 << 30);
    }
}
