package io.sluice.spool.internal.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.compression.internal.Codec;
import io.sluice.compression.internal.Compressor;
import io.sluice.protocol.internal.record.RecordCursor;
import io.sluice.protocol.internal.record.RecordEncoder;
import io.sluice.spool.internal.disk.FileDisk;
import io.sluice.spool.internal.format.BatchShape;
import io.sluice.spool.internal.format.Entry.Cursor;
import io.sluice.spool.internal.format.PartitionKey;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What the tests of the log share: batches of numbered text, and reading them back. */
final class Spools {
    static final PartitionKey ORDERS_0 = new PartitionKey("orders", 0);
    static final PartitionKey ORDERS_1 = new PartitionKey("orders", 1);
    static final BatchLimits ANY = new BatchLimits(Integer.MAX_VALUE, 1 << 20, 1 << 18);
    static final long TIME = 1_700_000_000_000L;

    private Spools() {}

    static Spool open(Path directory, long maxBytes, Consumer<Damage> damage) throws IOException {
        FileDisk disk = FileDisk.open(directory);
        try {
            return new Spool(disk, new Spool.Options(maxBytes, (int) Math.min(maxBytes / 8, 1 << 20), false), damage);
        } catch (IOException refused) {
            disk.close();
            throw refused;
        }
    }

    static List<String> values(int from, int to) {
        return IntStream.range(from, to).mapToObj(number -> "record " + number).toList();
    }

    /** Each value is its record's key too. */
    static EncodedBatch batchOf(Codec codec, List<String> values) {
        byte[] raw = new byte
                [values.stream().mapToInt(value -> 2 * value.length() + 32).sum()];
        int length = 0;
        for (int i = 0; i < values.size(); i++) {
            byte[] value = values.get(i).getBytes(UTF_8);
            length = RecordEncoder.write(
                    raw, length, i, i, RecordEncoder.payloadSize(value, value, null), value, value, null);
        }
        try (Compressor compressor = codec.newCompressor(codec.defaultLevel())) {
            byte[] body = new byte[compressor.maxCompressedBytes(length)];
            return new EncodedBatch(
                    new BatchShape(codec, values.size(), TIME, TIME + values.size() - 1, length),
                    List.of(ByteBuffer.wrap(body, 0, compressor.compress(raw, 0, length, body, 0))));
        }
    }

    /** Returns whether there was room. */
    static boolean append(Spool spool, PartitionKey key, List<String> values) throws IOException {
        Spool.Arrival arrival =
                new Spool.Arrival(key.topic(), key.partition(), !key.isUnassigned(), batchOf(Codec.NONE, values));
        return !spool.append(List.of(arrival), TIME).isEmpty();
    }

    static List<String> valuesIn(EncodedBatch batch) {
        List<String> values = new ArrayList<>();
        RecordCursor record =
                new RecordCursor(batch.shape().codec().decompress(batch.body().get(0), Integer.MAX_VALUE));
        while (record.next()) values.add(new String(record.value(), UTF_8));
        return values;
    }

    /** Reads and settles all of a queue. */
    static List<String> drain(Spool spool, PartitionKey key) throws IOException {
        List<String> values = new ArrayList<>();
        long position = spool.cursorOf(key).settled();
        for (Slice slice = spool.read(key, position, ANY);
                slice.end() > position;
                slice = spool.read(key, position, ANY)) {
            if (slice.batch() != null) values.addAll(valuesIn(slice.batch()));
            position = slice.end();
            spool.move(Cursor.at(key, position));
        }
        spool.writeCursors();
        spool.clean();
        return values;
    }

    static List<Path> files(Path directory, String ending) throws IOException {
        try (Stream<Path> files = Files.list(directory)) {
            return files.filter(file -> file.toString().endsWith(ending))
                    .sorted()
                    .toList();
        }
    }

    static long bytesIn(Path directory) throws IOException {
        return files(directory, "").stream()
                .mapToLong(file -> file.toFile().length())
                .sum();
    }
}
