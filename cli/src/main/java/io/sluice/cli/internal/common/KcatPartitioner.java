package io.sluice.cli.internal.common;

import io.sluice.producer.Cluster;
import io.sluice.producer.PartitionInfo;
import io.sluice.producer.Partitioner;
import io.sluice.producer.internal.routing.Murmur2;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/** Places a key where the librdkafka partitioner of the same name does. Not thread-safe. */
final class KcatPartitioner implements Partitioner {
    private static final List<String> NAMES =
            List.of("random", "consistent", "consistent_random", "murmur2", "murmur2_random", "fnv1a", "fnv1a_random");
    /** Records that may go anywhere stay with one partition for this many bytes, so that they fill batches. */
    private static final int STICKY_BYTES = 16 << 10;

    private static final int FNV_OFFSET = 0x811c9dc5;
    private static final int FNV_PRIME = 0x01000193;
    private static final byte[] NO_KEY = {};

    private final String name;
    private final int firstChoice = ThreadLocalRandom.current().nextInt(1 << 20);
    private long spreadBytes;

    KcatPartitioner(String name) {
        UsageException.require(
                NAMES.contains(name), "partitioner is '" + name + "'; give one of " + String.join(", ", NAMES));
        this.name = name;
    }

    @Override
    public int partition(
            String topic,
            @Nullable Object key,
            byte @Nullable [] keyBytes,
            @Nullable Object value,
            byte @Nullable [] valueBytes,
            Cluster cluster) {
        int count = cluster.partitionsForTopic(topic).size();
        if (goesAnywhere(keyBytes)) {
            List<PartitionInfo> available = cluster.availablePartitionsForTopic(topic);
            long turn = firstChoice + spreadBytes / STICKY_BYTES;
            spreadBytes += 1 + (valueBytes == null ? 0 : valueBytes.length);
            return available.isEmpty()
                    ? (int) (turn % count)
                    : available.get((int) (turn % available.size())).partition();
        }
        byte[] hashed = keyBytes == null ? NO_KEY : keyBytes;
        if (name.startsWith("murmur2")) return Murmur2.partition(Murmur2.hash(hashed), count);
        return (int) ((name.startsWith("fnv1a") ? fnv1a(hashed) : crc32(hashed)) % count);
    }

    private boolean goesAnywhere(byte @Nullable [] key) {
        return switch (name) {
            case "random" -> true;
            case "consistent_random" -> key == null || key.length == 0;
            default -> key == null && name.endsWith("_random");
        };
    }

    private static long crc32(byte[] key) {
        CRC32 crc = new CRC32();
        crc.update(key);
        return crc.getValue();
    }

    private static long fnv1a(byte[] key) {
        int hash = FNV_OFFSET;
        for (byte b : key) hash = (hash ^ (b & 0xFF)) * FNV_PRIME;
        return Math.abs((long) hash);
    }
}
