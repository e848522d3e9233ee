package io.sluice.spool.internal.disk;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ThreadFactory;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A real directory. An interrupt closes a channel, so its threads must be ones that nobody interrupts. */
public final class FileDisk implements Disk {
    public static final String LOCK_FILE = "lock";

    private static final String SEGMENT_ENDING = ".spool";
    private static final int MAX_OPEN_FILES = 32;

    /** The JDK would copy each heap buffer to a native one of its own size, and keep those for the thread's life. */
    private static final int TRANSFER_BYTES = 128 * 1024;

    private static final Path BOOT_ID = Path.of("/proc/sys/kernel/random/boot_id");

    private final Path directory;
    private final boolean writable;
    private final Siblings siblings;
    private final Closeable lock;
    private final Map<String, FileChannel> recentlyUsed = new LinkedHashMap<>(MAX_OPEN_FILES, 0.75f, true);
    private final ByteBuffer transfer = ByteBuffer.allocateDirect(TRANSFER_BYTES);

    /** A producer's constructor or a command, which should report a shortage of file descriptors and not hang in it. */
    private final long openingThreadId = Thread.currentThread().getId();

    private @Nullable EarlySync earlySync;

    private FileDisk(Path directory, boolean writable, Siblings siblings, Closeable lock) {
        this.directory = directory;
        this.writable = writable;
        this.siblings = siblings;
        this.lock = lock;
    }

    /** Makes the directory if it is missing, and locks it. */
    public static FileDisk open(Path directory) throws IOException {
        prepare(directory);
        return openLocked(directory, Siblings.NONE, lock(directory));
    }

    /** Opens a directory that the caller has locked. Closing it closes the lock. */
    public static FileDisk openLocked(Path directory, Siblings siblings, Closeable lock) {
        return new FileDisk(directory, true, siblings, lock);
    }

    /** Opens a directory to read, and keeps producers out meanwhile. */
    public static FileDisk openToRead(Path directory) throws IOException {
        if (!Files.exists(directory.resolve(LOCK_FILE))) return openToWatch(directory);
        return new FileDisk(directory, false, Siblings.NONE, DirectoryLock.take(directory, false));
    }

    /** Opens a directory to read, though a producer may be changing it. */
    public static FileDisk openToWatch(Path directory) {
        return new FileDisk(directory, false, Siblings.NONE, () -> {});
    }

    /** Makes the directory if it is missing, and throws if it cannot be written. */
    public static void prepare(Path directory) throws IOException {
        if (!Files.isDirectory(directory)) create(directory.toAbsolutePath());
        if (!Files.isWritable(directory)) throw new AccessDeniedException(directory.toString());
    }

    public static Closeable lock(Path directory) throws IOException {
        return DirectoryLock.take(directory, true);
    }

    /** Deletes a directory that holds nothing but a lock that nobody has taken. */
    public static void deleteIfUnused(Path directory) throws IOException {
        try (Closeable unused = lock(directory)) {
            if (sizesIn(directory).size() > 1) return;
        }
        Files.delete(directory.resolve(LOCK_FILE));
        Files.delete(directory);
    }

    /** Writes a small file so that a crash leaves either its old contents or the new ones. */
    public static void replace(Path file, byte[] contents) throws IOException {
        Path draft = file.resolveSibling(file.getFileName() + ".new");
        try {
            try (FileChannel channel = openToWrite(draft)) {
                channel.truncate(0);
                for (ByteBuffer rest = ByteBuffer.wrap(contents); rest.hasRemaining(); ) channel.write(rest);
                channel.force(false);
            }
            Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(draft);
        }
        syncDirectory(Objects.requireNonNull(file.getParent()));
    }

    /** The size of each file, by name. */
    public static Map<String, Long> sizesIn(Path directory) throws IOException {
        Map<String, Long> sizes = new TreeMap<>();
        try (Stream<Path> files = Files.list(directory)) {
            files.forEach(file ->
                    sizes.put(file.getFileName().toString(), file.toFile().length()));
        }
        return sizes;
    }

    /** What went wrong, for people: some of the JDK's exceptions name only the file. */
    public static String explain(IOException failure) {
        if (failure instanceof AccessDeniedException) return "permission is denied for " + failure.getMessage();
        if (failure instanceof FileAlreadyExistsException) return failure.getMessage() + " is not a directory";
        if (failure instanceof NoSuchFileException) return failure.getMessage() + " does not exist";
        return Objects.requireNonNullElse(failure.getMessage(), failure.toString());
    }

    @Override
    public void syncEarly(ThreadFactory threads) {
        earlySync = new EarlySync(threads);
    }

    @Override
    public String path() {
        return directory.toString();
    }

    @Override
    public Map<String, Long> list() throws IOException {
        return open(() -> sizesIn(directory));
    }

    @Override
    public void append(String file, List<ByteBuffer> bytes) throws IOException {
        FileChannel channel = channelTo(file, true);
        long end = channel.size();
        transfer.clear();
        for (ByteBuffer part : bytes) {
            for (int from = part.position(); from < part.limit(); ) {
                int length = Math.min(part.limit() - from, transfer.remaining());
                transfer.put(transfer.position(), part, from, length).position(transfer.position() + length);
                from += length;
                if (transfer.hasRemaining()) continue;
                end = writeTransfer(channel, end);
                if (earlySync != null && file.endsWith(SEGMENT_ENDING)) {
                    earlySync.onWritten(directory.resolve(file), TRANSFER_BYTES);
                }
            }
        }
        writeTransfer(channel, end);
    }

    @Override
    public void read(String file, long offset, ByteBuffer into) throws IOException {
        FileChannel channel = channelTo(file, false);
        for (long from = offset; into.hasRemaining(); from += transfer.limit()) {
            transfer.clear().limit(Math.min(TRANSFER_BYTES, into.remaining()));
            if (channel.read(transfer, from) < 0) return;
            into.put(transfer.flip());
        }
    }

    @Override
    public void truncate(String file, long size) throws IOException {
        if (Files.exists(directory.resolve(file))) {
            channelTo(file, false).truncate(size);
        }
    }

    @Override
    public void delete(String file) throws IOException {
        release(file);
        Files.deleteIfExists(directory.resolve(file));
    }

    /** Uses a channel of its own, so that the thread that writes need not wait for it. */
    @Override
    public void sync(String file) throws IOException {
        try (FileChannel channel = open(() -> FileChannel.open(directory.resolve(file), StandardOpenOption.WRITE))) {
            channel.force(false);
        }
        if (earlySync != null) earlySync.awaitSuccess();
    }

    @Override
    public void rename(String file, String newName) throws IOException {
        release(file);
        Files.move(directory.resolve(file), directory.resolve(newName), StandardCopyOption.ATOMIC_MOVE);
    }

    @Override
    public void syncDirectory() throws IOException {
        open(() -> {
            syncDirectory(directory);
            return directory;
        });
    }

    @Override
    public void release(String file) throws IOException {
        FileChannel channel = recentlyUsed.remove(file);
        if (channel != null) channel.close();
    }

    @Override
    public long usableBytes() {
        return directory.toFile().getUsableSpace();
    }

    @Override
    public String bootId() {
        try {
            return Files.readString(BOOT_ID).strip();
        } catch (IOException notLinux) {
            return "";
        }
    }

    @Override
    public Siblings siblings() {
        return siblings;
    }

    @Override
    public void close() throws IOException {
        try {
            if (earlySync != null) earlySync.close();
            for (String file : List.copyOf(recentlyUsed.keySet())) release(file);
        } finally {
            lock.close();
        }
    }

    /** Makes a file for records, which like a segment can be read by its owner alone. */
    public static FileChannel createNew(Path file) throws IOException {
        return FileChannel.open(
                file, Set.of(StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE), ownerOnly(file, "rw-------"));
    }

    static FileChannel openToWrite(Path file) throws IOException {
        return FileChannel.open(
                file,
                Set.of(StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE),
                ownerOnly(file, "rw-------"));
    }

    static void create(Path directory) throws IOException {
        Path existing = directory;
        while (existing != null && !Files.exists(existing)) existing = existing.getParent();
        Files.createDirectories(directory, ownerOnly(directory, "rwx------"));
        for (Path made = directory; !made.equals(existing) && made.getParent() != null; made = made.getParent()) {
            syncDirectory(made.getParent());
        }
    }

    public static void syncDirectory(Path directory) throws IOException {
        if (isPosix(directory)) { // Windows cannot open a directory
            try (FileChannel channel = FileChannel.open(directory)) {
                channel.force(true);
            }
        }
    }

    private static FileAttribute<?>[] ownerOnly(Path path, String permissions) {
        return isPosix(path)
                ? new FileAttribute<?>[] {
                    PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(permissions))
                }
                : new FileAttribute<?>[0];
    }

    static boolean isPosix(Path path) {
        return path.getFileSystem().supportedFileAttributeViews().contains("posix");
    }

    private long writeTransfer(FileChannel channel, long offset) throws IOException {
        long end = offset;
        for (transfer.flip(); transfer.hasRemaining(); ) end += channel.write(transfer, end);
        transfer.clear();
        return end;
    }

    private FileChannel channelTo(String name, boolean create) throws IOException {
        FileChannel channel = recentlyUsed.get(name);
        if (channel != null) return channel;
        if (recentlyUsed.size() == MAX_OPEN_FILES) {
            release(recentlyUsed.keySet().iterator().next());
        }
        Path file = directory.resolve(name);
        channel = open(() -> {
            if (!writable) return FileChannel.open(file);
            return create
                    ? openToWrite(file)
                    : FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE);
        });
        recentlyUsed.put(name, channel);
        return channel;
    }

    private <T> T open(DescriptorShortage.Opening<T> opening) throws IOException {
        return Thread.currentThread().getId() == openingThreadId ? opening.open() : DescriptorShortage.waitOut(opening);
    }
}
