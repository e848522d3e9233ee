package io.sluice.cli.internal.input;

import io.sluice.cli.internal.common.Terminal;
import io.sluice.cli.internal.common.UsageException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** A file, or standard input. */
public final class Source {
    public static final Source STANDARD_INPUT = new Source(null);

    private final @Nullable Path file;

    private Source(@Nullable Path file) {
        this.file = file;
    }

    /** Checks the file now, so that a slip in the last name is found before the first file is sent. */
    public static Source of(Path file) {
        if (file.toString().equals("-")) return STANDARD_INPUT;
        if (!Files.exists(file)) throw new UsageException(file + " does not exist");
        if (Files.isDirectory(file)) throw new UsageException(file + " is a directory; name the files in it");
        if (!Files.isReadable(file)) throw new UsageException(file + " may not be read by this user");
        return new Source(file);
    }

    public String name() {
        return file == null ? "<stdin>" : file.toString();
    }

    /** Adds the bytes that it takes in to {@code bytesRead}, which another thread may watch. */
    public OpenSource open(Terminal terminal, AtomicLong bytesRead) throws IOException {
        return new OpenSource(this, file == null ? terminal.in() : FileChannel.open(file), bytesRead);
    }

    boolean isNamedAsCompressed() {
        return name().matches("(?is).*\\.(gz|zst)");
    }

    /** The size in bytes, or -1 for a pipe and the like. */
    public long size() {
        return file != null && Files.isRegularFile(file) ? file.toFile().length() : -1;
    }
}
