package io.sluice.cli.internal.produce;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.cli.internal.common.UsageException;
import io.sluice.cli.internal.input.Source;
import io.sluice.spool.internal.disk.FileDisk;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.StringReader;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** The file of {@code --checkpoint}. It is replaced whole, so a kill at any moment leaves the old one or the new. */
final class CheckpointFile {
    private static final int VERSION = 1;
    private static final String TITLE = " sluice checkpoint";
    private static final Pattern FIRST_LINE = Pattern.compile("\uFEFF?\\s*(\\d{1,9})" + TITLE);
    private static final long MAX_BYTES = 64 << 20;
    private static final int FINGERPRINT_BYTES = 256 << 10;

    /**
     * A line up to which everything is settled, with enough of the input to tell whether it is still the same.
     *
     * @param source which of the files it is in, from 0
     * @param offset where it starts, after any decompression
     */
    record Place(int source, long line, long offset, long lineChecksum, long firstLineChecksum) {}

    private final Path path;
    private final List<Source> sources;
    private final String topic;

    /** Of the files that are done with, as they were then. */
    private final List<Long> sizes = new ArrayList<>();

    private final List<Long> fingerprints = new ArrayList<>();

    CheckpointFile(Path path, List<Source> sources, @Nullable String topic) {
        this.path = path;
        this.sources = sources;
        this.topic = Objects.requireNonNullElse(topic, "");
    }

    Path path() {
        return path;
    }

    /** Whether an earlier run has left it. An empty file, as {@code mktemp} makes, is none. */
    boolean exists() {
        return path.toFile().length() > 0;
    }

    /** Returns null if no line is settled yet. */
    @Nullable
    Place read() {
        if (!exists()) return null;
        try {
            String text = Files.size(path) > MAX_BYTES ? "" : new String(Files.readAllBytes(path), UTF_8);
            Matcher title = FIRST_LINE.matcher(text);
            UsageException.require(
                    title.lookingAt(), path + " is not a checkpoint; give --checkpoint a file of its own");
            UsageException.require(
                    Integer.parseInt(title.group(1)) <= VERSION,
                    path + " has version " + title.group(1) + ", and this sluice reads up to " + VERSION
                            + "; use a newer one");
            Properties fields = new Properties();
            fields.load(new StringReader(text.substring(title.end())));
            return parse(fields);
        } catch (IOException e) {
            throw new UsageException("--checkpoint cannot read " + path + ": " + FileDisk.explain(e));
        } catch (IllegalArgumentException e) {
            throw new UsageException(path + " is damaged; remove it to send everything again");
        }
    }

    void write(@Nullable Place place) throws IOException {
        Properties fields = new Properties();
        fields.setProperty("topic", topic);
        fields.setProperty("line", Long.toString(place == null ? 0 : place.line()));
        if (place != null) describe(place, fields);
        StringWriter text = new StringWriter().append(VERSION + TITLE + "\n");
        fields.store(text, null);

        Path next = path.resolveSibling("." + path.getFileName() + ".sluice-tmp");
        // A FileOutputStream, unlike a channel, survives the interrupt that Ctrl-C brings.
        try (FileOutputStream out = new FileOutputStream(next.toFile())) {
            out.write(text.toString().getBytes(UTF_8));
            out.getFD().sync();
        }
        Files.move(next, path, StandardCopyOption.ATOMIC_MOVE);
    }

    private void describe(Place place, Properties fields) throws IOException {
        while (sizes.size() < place.source()) {
            Source done = sources.get(sizes.size());
            fingerprints.add(fingerprint(done, Long.MAX_VALUE));
            sizes.add(done.size());
        }
        Source current = sources.get(place.source());
        long settledBytes = Math.min(place.offset(), current.size());
        fields.setProperty("settled.bytes", Long.toString(settledBytes));
        fields.setProperty("settled.crc32c", Long.toString(fingerprint(current, settledBytes)));
        for (int i = 0; i < place.source(); i++) {
            fields.setProperty("source." + i + ".crc32c", Long.toString(fingerprints.get(i)));
        }
        fields.setProperty("source", Integer.toString(place.source()));
        fields.setProperty("offset", Long.toString(place.offset()));
        fields.setProperty("line.crc32c", Long.toString(place.lineChecksum()));
        fields.setProperty("first.line.crc32c", Long.toString(place.firstLineChecksum()));
        for (int i = 0; i <= place.source(); i++) {
            fields.setProperty("source." + i + ".name", sources.get(i).name());
            if (i < place.source()) fields.setProperty("source." + i + ".bytes", Long.toString(sizes.get(i)));
        }
    }

    private @Nullable Place parse(Properties fields) throws IOException {
        long line = number(fields, "line");
        if (line == 0) return null;
        requireSame(topic.strip().equals(fields.getProperty("topic", "").strip()), "another topic");
        long source = number(fields, "source");
        for (int i = 0; i <= source; i++) {
            String name = fields.getProperty("source." + i + ".name", "");
            requireSame(
                    i < sources.size() && isSameFile(name, sources.get(i)),
                    "other input, with " + name + " as file " + (i + 1));
            if (i == source) break;
            sizes.add(number(fields, "source." + i + ".bytes"));
            requireSame(sizes.get(i) == sources.get(i).size(), name + " as it was before its size changed");
            fingerprints.add(number(fields, "source." + i + ".crc32c"));
            requireSame(
                    fingerprints.get(i) == fingerprint(sources.get(i), Long.MAX_VALUE),
                    name + " as it was before it changed");
        }
        Source current = sources.get((int) source);
        long fingerprint = fingerprint(current, number(fields, "settled.bytes"));
        requireSame(fingerprint == number(fields, "settled.crc32c"), current.name() + " as it was before it changed");
        return new Place(
                (int) source,
                line,
                number(fields, "offset"),
                number(fields, "line.crc32c"),
                number(fields, "first.line.crc32c"));
    }

    /** Covers both ends of a file's first so many bytes, and so all of them if they are few. */
    private static long fingerprint(Source source, long bytes) throws IOException {
        try (RandomAccessFile file = new RandomAccessFile(source.name(), "r")) {
            long end = Math.min(bytes, file.length());
            byte[] block = new byte[(int) Math.min(end, FINGERPRINT_BYTES)];
            CRC32C checksum = new CRC32C();
            for (long start : new long[] {0, end - block.length}) {
                file.seek(start);
                file.readFully(block);
                checksum.update(block);
            }
            return checksum.getValue();
        }
    }

    private static boolean isSameFile(String name, Source source) {
        return Path.of(name.strip())
                .toAbsolutePath()
                .normalize()
                .equals(Path.of(source.name().strip()).toAbsolutePath().normalize());
    }

    private void requireSame(boolean isSame, String whatItIsFor) {
        UsageException.require(
                isSame,
                path + " is the checkpoint of " + whatItIsFor
                        + "; name another, or remove it to send everything again");
    }

    private static long number(Properties fields, String name) {
        long number = Long.parseLong(fields.getProperty(name, "").strip());
        if (number < 0) throw new IllegalArgumentException(name);
        return number;
    }
}
