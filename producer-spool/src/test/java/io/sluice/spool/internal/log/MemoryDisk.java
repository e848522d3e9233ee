package io.sluice.spool.internal.log;

import io.sluice.spool.internal.disk.Disk;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A disk that fails only when it is full, and costs a fuzzer no syncs. */
class MemoryDisk implements Disk {
    private final Map<String, byte[]> files = new TreeMap<>();
    long readBytes;
    private long capacityBytes = Long.MAX_VALUE;

    long usedBytes() {
        return files.values().stream().mapToLong(bytes -> bytes.length).sum();
    }

    /** Another program takes all that is free now. */
    void fillUp() {
        capacityBytes = Math.min(capacityBytes, usedBytes());
    }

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
    public void append(String file, List<ByteBuffer> bytes) throws IOException {
        int count = bytes.stream().mapToInt(ByteBuffer::remaining).sum();
        if (count > usableBytes()) throw new IOException("No space left on device");
        byte[] before = files.getOrDefault(file, new byte[0]);
        ByteBuffer after = ByteBuffer.allocate(before.length + count).put(before);
        for (ByteBuffer part : bytes) after.put(part.duplicate());
        files.put(file, after.array());
    }

    @Override
    public void read(String file, long offset, ByteBuffer into) throws IOException {
        byte[] bytes = files.get(file);
        if (bytes == null) throw new NoSuchFileException(file);
        readBytes += into.remaining();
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
        return Math.max(0, capacityBytes - usedBytes());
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
