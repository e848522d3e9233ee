package io.sluice.cli.internal.produce;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.cli.internal.common.UsageException;
import io.sluice.producer.Delivery;
import io.sluice.producer.Header;
import io.sluice.producer.ProducerRecord;
import io.sluice.spool.internal.envelope.Envelope;
import io.sluice.spool.internal.envelope.LastLine;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** The file of {@code --failed}: one envelope per failure, each written out at once. Not thread-safe. */
final class FailedFile implements AutoCloseable {
    private final Path path;
    private final OutputStream out;

    private FailedFile(Path path, OutputStream out) {
        this.path = path;
        this.out = out;
    }

    /** Only a run that goes on from a checkpoint adds to a file that has failures already. */
    static FailedFile open(Path path, boolean resumes) {
        boolean hasContents = Files.isRegularFile(path) && path.toFile().length() > 0;
        if (hasContents && !resumes) {
            throw new UsageException(
                    path + " is not empty, and --failed never overwrites; remove it or name another file");
        }
        try {
            if (hasContents) endWithWholeLine(path);
            // A FileOutputStream, unlike a channel, survives the interrupt that Ctrl-C brings.
            return new FailedFile(path, new FileOutputStream(path.toFile(), hasContents));
        } catch (IOException e) {
            throw new UsageException("--failed cannot write " + e.getMessage());
        }
    }

    /** A kill can leave half an envelope. The checkpoint has not passed its line, so it comes again. */
    private static void endWithWholeLine(Path path) throws IOException {
        try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw")) {
            byte[] start = new byte[(int) Math.min(file.length(), Envelope.START.length())];
            file.readFully(start);
            UsageException.require(
                    Envelope.START.startsWith(new String(start, UTF_8)),
                    path + " holds something other than failures; name another file for --failed");
            LastLine.Contents contents = (offset, into) -> file.getChannel().read(into, offset);
            long size = LastLine.sizeWithoutTornLine(contents, file.length());
            file.setLength(size);
            file.seek(size);
            if (LastLine.start(contents, size) < size) file.write('\n');
        }
    }

    Path path() {
        return path;
    }

    void keepRecord(InputLine place, FailureCause cause, ProducerRecord<byte[], byte[]> record) throws IOException {
        out.write(envelope(place, cause, record).lineWith(record.value()));
    }

    void keepLine(InputLine place, FailureCause cause, byte[] line) throws IOException {
        out.write(envelope(place, cause, null).lineWith(line));
    }

    /** Copies a line too long for memory. If the rest of its record is known, the envelope can be sent again. */
    void keepLongLine(
            InputLine place, FailureCause cause, @Nullable ProducerRecord<byte[], byte[]> rest, InputStream line)
            throws IOException {
        envelope(place, cause, rest).writeLineWith(line, out);
    }

    private static Envelope envelope(
            InputLine place, FailureCause cause, @Nullable ProducerRecord<byte[], byte[]> record) {
        Envelope envelope = Envelope.failed(
                        cause.reason(), cause.delivery() == Delivery.MAYBE_WRITTEN, cause.explanation())
                .readFrom(place.source(), place.line());
        if (record == null) return envelope;
        for (Header header : record.headers()) envelope.addHeader(header.key(), header.value());
        return envelope.record(record.topic(), record.partition(), record.timestamp(), record.key());
    }

    @Override
    public void close() {
        try {
            out.close();
        } catch (IOException ignored) {
            // Nothing is buffered, and a failure to write an envelope has been reported.
        }
    }
}
