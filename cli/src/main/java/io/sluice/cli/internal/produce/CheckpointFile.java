package io.sluice.cli.internal.produce;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.cli.internal.common.Terminal;
import io.sluice.cli.internal.common.UsageException;
import io.sluice.spool.internal.disk.FileDisk;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.io.StringWriter;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.BOMInputStream;
import org.jspecify.annotations.Nullable;

/**
 * The file of {@code --checkpoint}, which one run at a time holds. It is replaced whole, so a kill at any moment leaves
 * the old one or the new. That is also why the lock is on a file beside it.
 */
final class CheckpointFile implements AutoCloseable {
    private static final int VERSION = 2;
    private static final String TITLE = " sluice checkpoint";
    private static final Pattern FIRST_LINE = Pattern.compile("\\s*(\\d{1,9})" + TITLE);
    private static final int MAX_BYTES = 64 << 20;

    private final Path name;

    /** Without symbolic links, so that two names for one checkpoint meet at one lock. */
    private final Path path;

    private final Input input;
    private final String topic;
    private final FileChannel lock;

    CheckpointFile(Path name, Input input, @Nullable String topic) {
        this.name = name;
        this.input = input;
        this.topic = Objects.requireNonNullElse(topic, "");
        UsageException.require(
                !Files.exists(name) || Files.isRegularFile(name), name + " is not a file; give --checkpoint one");
        try {
            path = name.toFile().getCanonicalFile().toPath();
            lock = FileChannel.open(sibling("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        } catch (IOException e) {
            throw cannotWrite(e);
        }
        if (!tryLock()) {
            close();
            throw new UsageException(
                    name + " is in use by another run, and both would send the same lines; wait for that one to end");
        }
    }

    private boolean tryLock() {
        try {
            return lock.tryLock() != null;
        } catch (OverlappingFileLockException heldInThisProcess) {
            return false;
        } catch (IOException e) {
            close();
            throw new UsageException("--checkpoint cannot lock " + sibling("lock") + ": " + FileDisk.explain(e));
        }
    }

    static UsageException cannotWrite(IOException failure) {
        return new UsageException("--checkpoint cannot write " + FileDisk.explain(failure));
    }

    Path name() {
        return name;
    }

    /** Whether an earlier run has left it. */
    boolean exists() {
        return Files.exists(path);
    }

    /** One place for each file, as far as earlier runs got. */
    List<Place> read(Terminal terminal) {
        if (!exists()) return List.of();
        try (InputStream in = BOMInputStream.builder().setPath(path).get()) {
            String text = new String(in.readNBytes(MAX_BYTES), UTF_8);
            // A crash or a slip with > can empty a checkpoint, and taking that for a first run would double everything.
            UsageException.require(
                    !text.isBlank(),
                    name + " is empty, so it does not tell what was sent; remove it to send everything");
            Matcher title = FIRST_LINE.matcher(text);
            UsageException.require(
                    title.lookingAt(), name + " is not a checkpoint; give --checkpoint a file of its own");
            int version = Integer.parseInt(title.group(1));
            UsageException.require(
                    version <= VERSION,
                    name + " has version " + version + ", and this sluice reads up to " + VERSION
                            + "; use a newer one");
            Properties stored = new Properties();
            stored.load(new StringReader(text.substring(title.end())));
            CheckpointFields fields = new CheckpointFields(name, stored, topic);
            return version == VERSION ? places(fields) : new CheckpointFormat1(fields, input, terminal).places();
        } catch (IOException e) {
            throw new UsageException("--checkpoint cannot read " + name + " or its input: " + FileDisk.explain(e));
        } catch (IllegalArgumentException e) {
            throw new UsageException(name + " is damaged; remove it to send everything again");
        }
    }

    private List<Place> places(CheckpointFields fields) {
        List<Place> places = new ArrayList<>();
        long sources = fields.number("sources");
        if (sources > 0) fields.requireSameTopic();
        for (int i = 0; i < sources; i++) {
            fields.sameSource(i, input);
            places.add(new Place(i, fields.number("source." + i + ".lines"), fields.number("source." + i + ".crc32c")));
        }
        return places;
    }

    void write(List<Place> places) throws IOException {
        Properties fields = new Properties();
        fields.setProperty("topic", topic);
        fields.setProperty("sources", Integer.toString(places.size()));
        for (Place place : places) {
            String prefix = "source." + place.source();
            fields.setProperty(
                    prefix + ".name", input.sources().get(place.source()).name());
            fields.setProperty(prefix + ".lines", Long.toString(place.line()));
            fields.setProperty(prefix + ".crc32c", Long.toString(place.checksum()));
        }
        StringWriter text = new StringWriter().append(VERSION + TITLE + "\n");
        fields.store(text, null);

        Path next = sibling("tmp");
        // A FileOutputStream, unlike a channel, survives the interrupt that Ctrl-C brings.
        try (FileOutputStream out = new FileOutputStream(next.toFile())) {
            out.write(text.toString().getBytes(UTF_8));
            out.getFD().sync();
        }
        Files.move(next, path, StandardCopyOption.ATOMIC_MOVE);
    }

    private Path sibling(String ending) {
        return path.resolveSibling("." + path.getFileName() + ".sluice-" + ending);
    }

    /** The lock's file stays. If it were deleted, a run that had just opened it could lock it beside a later run's. */
    @Override
    public void close() {
        IOUtils.closeQuietly(lock);
    }
}
