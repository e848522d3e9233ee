package io.sluice.spool.internal.log;

import io.sluice.spool.internal.disk.Disk;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A disk that never fails, and costs a fuzzer no syncs. */
class MemoryDisk implements Disk {
    private final Map<String, byte[]> files = new TreeMap<>();

    @Override
    public String path() {
        return "memory";
    }

    @Override
    public Map<String, Long> list() {
        Map<String, Long> sizes = new TreeMap<>();
        files.forEach((file, bytes) -> sizes.put(file, (long) bytes.length));
        return sizes;
    }

    @Override
    public void append(String file, List<ByteBuffer> bytes) {
        for (ByteBuffer part : bytes) {
            byte[] before = files.getOrDefault(file, new byte[0]);
            files.put(
                    file,
                    ByteBuffer.allocate(before.length + part.remaining())
                            .put(before)
                            .put(part.duplicate())
                            .array());
        }
    }

    @Override
    public void read(String file, long offset, ByteBuffer into) {
        byte[] bytes = files.get(file);
        int from = (int) Math.min(offset, bytes.length);
        into.put(bytes, from, Math.min(into.remaining(), bytes.length - from));
    }

    @Override
    public void truncate(String file, long size) {
        files.computeIfPresent(file, (name, bytes) -> Arrays.copyOf(bytes, (int) size));
    }

    @Override
    public void delete(String file) {
        files.remove(file);
    }

    @Override
    public void rename(String file, String newName) {
        files.put(newName, files.remove(file));
    }

    @Override
    public long usableBytes() {
        return Long.MAX_VALUE;
    }

    @Override
    public String bootId() {
        return "";
    }

    @Override
    public void sync(String file) {}

    @Override
    public void syncDirectory() {}

    @Override
    public void release(String file) {}

    @Override
    public void close() {}
}
