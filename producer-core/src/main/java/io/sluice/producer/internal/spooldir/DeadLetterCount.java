package io.sluice.producer.internal.spooldir;

import io.sluice.spool.internal.log.Spool;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * How many records one log's dead-letter file holds. It asks the file each time, since an operator may move or edit it at
 * any moment, but reads only what is new. Any thread may call.
 */
final class DeadLetterCount {
    private static final int BLOCK_BYTES = 64 * 1024;

    /** A file system may give a new file the identity of one that was removed, so the last bytes are compared too. */
    private static final int TAIL_BYTES = 4096;

    private final Path file;
    private @Nullable BasicFileAttributes counted;
    private long countedBytes;
    private byte[] tail = new byte[0];
    private long records;
    private boolean isInRecord;

    DeadLetterCount(Path log) {
        this.file = log.resolve(Spool.DEAD_LETTER_FILE);
    }

    synchronized long records() {
        try {
            if (!Files.exists(file)) {
                startOver();
                return 0;
            }
            BasicFileAttributes now = Files.readAttributes(file, BasicFileAttributes.class);
            BasicFileAttributes before = counted;
            boolean isSameFile = before != null && Objects.equals(before.fileKey(), now.fileKey());
            boolean isSameAge = before != null && now.lastModifiedTime().equals(before.lastModifiedTime());
            if (isSameFile && isSameAge && now.size() == countedBytes) {
                return records;
            }
            count(isSameFile && now.size() > countedBytes);
            counted = now;
        } catch (IOException unreadable) {
            counted = null; // The last count stands until the file can be read again.
        }
        return records;
    }

    /** Unlike a channel, a {@code RandomAccessFile} does not mind an interrupted caller. */
    private void count(boolean mayHaveOnlyGrown) throws IOException {
        try (RandomAccessFile input = new RandomAccessFile(file.toFile(), "r")) {
            if (!mayHaveOnlyGrown || !Arrays.equals(tail, readTail(input))) startOver();
            input.seek(countedBytes);
            byte[] block = new byte[BLOCK_BYTES];
            for (int length = input.read(block); length > 0; length = input.read(block)) {
                for (int i = 0; i < length; i++) take(block[i]);
                countedBytes += length;
            }
            tail = readTail(input);
        }
    }

    /** A record is a line with a JSON object on it. */
    private void take(byte next) {
        if (next == '{' && !isInRecord) records++;
        isInRecord = next == '{' || (isInRecord && next != '\n');
    }

    private byte[] readTail(RandomAccessFile input) throws IOException {
        byte[] bytes = new byte[(int) Math.min(TAIL_BYTES, countedBytes)];
        input.seek(countedBytes - bytes.length);
        input.readFully(bytes);
        return bytes;
    }

    private void startOver() {
        counted = null;
        countedBytes = 0;
        records = 0;
        isInRecord = false;
    }
}
