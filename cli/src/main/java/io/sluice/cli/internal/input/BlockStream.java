package io.sluice.cli.internal.input;

import java.io.IOException;
import java.io.InputStream;

/** A stream on top of another, which needs to implement only the reading of blocks. */
abstract class BlockStream extends InputStream {
    final InputStream in;

    BlockStream(InputStream in) {
        this.in = in;
    }

    @Override
    public abstract int read(byte[] into, int offset, int length) throws IOException;

    @Override
    public final int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
    }

    @Override
    public void close() throws IOException {
        in.close();
    }
}
