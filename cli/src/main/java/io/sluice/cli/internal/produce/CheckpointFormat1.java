package io.sluice.cli.internal.produce;

import io.sluice.cli.internal.common.Terminal;
import io.sluice.cli.internal.input.LineReader;
import io.sluice.cli.internal.input.OpenSource;
import io.sluice.cli.internal.input.Source;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.zip.CRC32C;

/**
 * Migrates a checkpoint of format 1. That names one line, takes all earlier files as settled to their ends, and has
 * checksums of only parts of the input. If those match, the settled lines are read to get the checksums of format 2.
 */
final class CheckpointFormat1 {
    private static final int FINGERPRINT_BYTES = 256 << 10;

    private final CheckpointFields fields;
    private final Input input;
    private final Terminal terminal;

    CheckpointFormat1(CheckpointFields fields, Input input, Terminal terminal) {
        this.fields = fields;
        this.input = input;
        this.terminal = terminal;
    }

    List<Place> places() throws IOException {
        List<Place> places = new ArrayList<>();
        if (fields.number("line") == 0) return places;
        fields.requireSameTopic();
        long last = fields.number("source");
        for (int i = 0; i <= last; i++) {
            Source source = fields.sameSource(i, input);
            Place place = i < last ? wholeFile(i, source) : lastFile(i, source);
            places.add(place);
        }
        return places;
    }

    private Place wholeFile(int index, Source source) throws IOException {
        String prefix = "source." + index;
        fields.requireUnchanged(
                source.size() == fields.number(prefix + ".bytes")
                        && fingerprint(source, source.size()) == fields.number(prefix + ".crc32c"),
                source);
        try (OpenSource opened = source.open(terminal, new AtomicLong())) {
            LineReader lines = input.linesOf(opened).keepingChecksum();
            lines.skipThrough(Long.MAX_VALUE);
            return new Place(index, lines.number(), lines.checksum());
        }
    }

    private Place lastFile(int index, Source source) throws IOException {
        long line = fields.number("line");
        fields.requireUnchanged(
                fingerprint(source, fields.number("settled.bytes")) == fields.number("settled.crc32c"), source);
        try (OpenSource opened = source.open(terminal, new AtomicLong())) {
            LineReader lines = input.linesOf(opened).keepingChecksum();
            fields.requireUnchanged(lines.next() && checksumOf(lines) == fields.number("first.line.crc32c"), source);
            if (line > 1) {
                lines.skipThrough(line - 1);
                fields.requireUnchanged(lines.next() && checksumOf(lines) == fields.number("line.crc32c"), source);
            }
            return new Place(index, line, lines.checksum());
        }
    }

    private static long checksumOf(LineReader line) {
        CRC32C checksum = new CRC32C();
        if (!line.isTooLong()) checksum.update(line.bytes(), line.start(), line.end() - line.start());
        return checksum.getValue();
    }

    /** Covers both ends of a file's first so many bytes. */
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
}
