package io.sluice.cli.internal.input;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;

/** Knows files that are not plain lines by their first bytes. */
final class FileKinds {
    private static final String GZIP = "\u001f\u008b\u0008";
    private static final String ZSTD = "(\u00b5/\u00fd";
    private static final int TAR_MARK_INDEX = 257;

    private record Binary(String start, String name, String cure) {}

    private static final String EXPORT = "export its rows as JSON Lines";
    private static final List<Binary> BINARIES = List.of(
            new Binary(GZIP, "compressed twice", "pipe it through zcat"),
            new Binary(ZSTD, "compressed twice", "pipe it through zstdcat"),
            new Binary("\u00fd7zXZ\0", "compressed with xz", "pipe it through xzcat"),
            new Binary("\u0004\"M\u0018", "compressed with lz4", "pipe it through lz4cat"),
            new Binary("\u00ff\u0006\0\0sNaPpY", "compressed with snappy", "unpack it"),
            new Binary("PK\u0003\u0004", "a zip archive or a spreadsheet", "unpack it, or save it as CSV"),
            new Binary("7z\u00bc\u00af'\u001c", "a 7z archive", "unpack it"),
            new Binary("PAR1\u0015", "a Parquet file", EXPORT),
            new Binary("Obj\u0001", "an Avro file", EXPORT));

    private FileKinds() {}

    /** The contents of a gzip or zstd stream; any other as it is. */
    static InputStream decompressed(InputStream raw) throws IOException {
        Lookahead in = new Lookahead(raw);
        if (in.startsWith(GZIP)) return GzipStream.of(in);
        return in.startsWith(ZSTD) ? new ZstdInputStreamNoFinalizer(in) : in;
    }

    /** Refuses what would give garbage if it were split at line feeds. */
    static void requireLines(Lookahead in) throws IOException {
        for (Binary kind : BINARIES) {
            if (in.startsWith(kind.start())) throw refusal(kind.name(), kind.cure());
        }
        if (in.startsWith("BZh") && in.hasArrived(4, "1AY&SY")) {
            throw refusal("compressed with bzip2", "pipe it through bzcat");
        }
        if (in.hasArrived(TAR_MARK_INDEX, "ustar\0") || in.hasArrived(TAR_MARK_INDEX, "ustar  \0")) {
            throw refusal("a tar archive", "pipe it through tar -xO");
        }
    }

    private static IOException refusal(String kind, String cure) {
        return new IOException("it is " + kind + "; " + cure + ", or send it as one record with --format whole");
    }
}
