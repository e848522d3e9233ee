package io.sluice.cli.internal.input;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdIOException;
import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/** Unpacks zstd, and explains its failures. */
final class ZstdFrames extends BlockStream {
    /** What {@code zstd --long=31} writes. A frame gets only as much memory as it asks for. */
    private static final int MAX_WINDOW_LOG = 31;

    private @Nullable IOException failure;

    ZstdFrames(InputStream compressed) throws IOException {
        super(new ZstdInputStreamNoFinalizer(compressed).setLongMax(MAX_WINDOW_LOG));
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        if (failure != null) throw failure;
        try {
            return in.read(into, offset, length);
        } catch (ZstdIOException e) {
            failure = new IOException("its zstd data " + explain(e), e);
            throw failure;
        }
    }

    private static String explain(ZstdIOException failure) {
        if (String.valueOf(failure.getMessage()).contains("Truncated")) {
            return "is cut short; is the file still being written or copied?";
        }
        if (failure.getErrorCode() == Zstd.errDictionaryWrong()) {
            return "needs a dictionary; pipe it through zstdcat -D DICTIONARY";
        }
        if (failure.getErrorCode() == Zstd.errPrefixUnknown()) {
            return "is followed by something else; if files were joined, name each of them";
        }
        return "is damaged, so the lines before this one may be wrong too, or it needs the dictionary or the"
                + " --patch-from file that it was made with: " + failure.getMessage();
    }
}
