package io.sluice.cli.internal.input;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.apache.commons.compress.archivers.sevenz.SevenZFile;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.compress.archivers.zip.ZipArchiveInputStream;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.apache.commons.compress.compressors.deflate.DeflateCompressorInputStream;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.apache.commons.compress.compressors.lz4.FramedLZ4CompressorInputStream;
import org.apache.commons.compress.compressors.lzma.LZMAUtils;
import org.apache.commons.compress.compressors.snappy.FramedSnappyCompressorInputStream;
import org.apache.commons.compress.compressors.xz.XZUtils;
import org.apache.commons.compress.compressors.z.ZCompressorInputStream;
import org.apache.commons.io.ByteOrderMark;
import org.jspecify.annotations.Nullable;

/**
 * The first bytes of a stream, which tell what it holds. The libraries' own detectors and {@code BOMInputStream} wait
 * for a fixed number of bytes, which would hold back a short first line on a quiet pipe. So they are shown these bytes.
 */
final class FileHead {
    /** From the constant, since {@code ByteOrderMark.UTF_8.getBytes()} would load a dozen classes at every start. */
    static final byte[] UTF_8_MARK = String.valueOf(ByteOrderMark.UTF_BOM).getBytes(UTF_8);

    /** Enough for every signature but tar's, which is looked for if it has arrived. */
    private static final int SIGNATURE_BYTES = 12;

    private static final int MAX_BYTES = 512;
    private static final int ZSTD_FRAME = 0xFD2FB528;

    /** With any last four bits (RFC 8878, section 3.1.2). pzstd begins each file with such a frame. */
    private static final int ZSTD_SKIPPABLE_FRAME = 0x184D2A50;

    private final byte[] bytes = new byte[MAX_BYTES];
    private int length;

    /** Leaves the stream where it was. It never waits for more once a line is whole. */
    FileHead(BufferedInputStream in) throws IOException {
        in.mark(MAX_BYTES);
        try {
            while (length < SIGNATURE_BYTES && Bytes.indexOf(bytes, 0, length, new byte[] {'\n'}) < 0) {
                int count = in.read(bytes, length, MAX_BYTES - length);
                if (count < 0) break;
                length += count;
            }
        } catch (IOException ignored) {
            // The reader of lines meets it again, after the bytes that came before it.
        }
        in.reset();
    }

    boolean isGzip() {
        return !isText() && GzipCompressorInputStream.matches(bytes, length);
    }

    /** Not by commons-compress, whose {@code ZstdUtils} loads the native library as soon as it is asked. */
    boolean isZstd() {
        int magic = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).getInt();
        return magic == ZSTD_FRAME || (magic & ~0xF) == ZSTD_SKIPPABLE_FRAME;
    }

    /** How many bytes are a byte-order mark, and no part of the first line. */
    int markBytes() {
        return startsWith(UTF_8_MARK) ? UTF_8_MARK.length : 0;
    }

    /** Refuses what would give garbage if it were split at line feeds. */
    void requireLines() throws IOException {
        if (isText()) return;
        if (startsWith(ByteOrderMark.UTF_16LE.getBytes())
                || startsWith(ByteOrderMark.UTF_16BE.getBytes())
                || startsWith(ByteOrderMark.UTF_32BE.getBytes())) {
            throw new IOException("it starts like UTF-16 or UTF-32 text; save it as UTF-8,"
                    + " or give -D '\\n' to send its bytes as they are");
        }
        String kindAndCure = describeBinary();
        if (kindAndCure != null) {
            throw new IOException("it is " + kindAndCure + ", or send it as one record with --format whole");
        }
    }

    private @Nullable String describeBinary() {
        if (isGzip()) return "compressed twice; pipe it through zcat";
        if (isZstd()) return "compressed twice; pipe it through zstdcat";
        if (BZip2CompressorInputStream.matches(bytes, length)) return "compressed with bzip2; pipe it through bzcat";
        if (XZUtils.matches(bytes, length)) return "compressed with xz; pipe it through xzcat";
        if (LZMAUtils.matches(bytes, length)) return "compressed with lzma; pipe it through xzcat";
        if (FramedLZ4CompressorInputStream.matches(bytes, length)) return "compressed with lz4; pipe it through lz4cat";
        if (FramedSnappyCompressorInputStream.matches(bytes, length)) return "compressed with snappy; unpack it";
        if (DeflateCompressorInputStream.matches(bytes, length)) return "compressed with zlib; pipe it through pigz -d";
        if (ZCompressorInputStream.matches(bytes, length)) return "packed by compress; pipe it through zcat";
        if (ZipArchiveInputStream.matches(bytes, length)) {
            return "a zip archive or a spreadsheet; unpack it, or save it as CSV";
        }
        if (SevenZFile.matches(bytes, length)) return "a 7z archive; unpack it";
        if (TarArchiveInputStream.matches(bytes, length)) return "a tar archive; pipe it through tar -xO";
        if (startsWith("PAR1\u0015".getBytes(US_ASCII))) return "a Parquet file; export its rows as JSON Lines";
        if (startsWith("Obj\u0001".getBytes(US_ASCII))) return "an Avro file; export its rows as JSON Lines";
        return null;
    }

    /**
     * Text may begin with a signature by chance, as {@code x^2} does with zlib's. Asking this first also keeps
     * commons-compress out of the usual start-up.
     */
    private boolean isText() {
        String text = new String(bytes, 0, length, UTF_8);
        // The last character may have been cut in two.
        int whole = length == MAX_BYTES ? text.length() - 1 : text.length();
        for (int i = 0; i < whole; i++) {
            char next = text.charAt(i);
            if (next == '\uFFFD' || (next < ' ' && "\t\n\r\033".indexOf(next) < 0)) return false;
        }
        return true;
    }

    private boolean startsWith(byte[] prefix) {
        return Bytes.startsWith(bytes, 0, length, prefix);
    }
}
