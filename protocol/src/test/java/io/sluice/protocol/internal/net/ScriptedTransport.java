package io.sluice.protocol.internal.net;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;

/** A transport whose socket takes and gives only what a test allows, and which can hold output back as TLS does. */
final class ScriptedTransport implements Transport {
    final ByteArrayOutputStream taken = new ByteArrayOutputStream();
    ByteBuffer incoming = ByteBuffer.allocate(0);
    int roomBytes = Integer.MAX_VALUE;
    boolean established = true;
    boolean holdsOutput;
    boolean holdsInput;
    boolean ended;
    int reads;
    int writes;

    private boolean holding;

    @Override
    public boolean handshake() {
        return established;
    }

    @Override
    public int read(ByteBuffer target) {
        reads++;
        if (ended && !incoming.hasRemaining()) return -1;
        int count = Math.min(holdsInput ? 3 : target.remaining(), Math.min(target.remaining(), incoming.remaining()));
        target.put(incoming.slice(incoming.position(), count));
        incoming.position(incoming.position() + count);
        return count;
    }

    @Override
    public int write(ByteBuffer source) {
        writes++;
        byte[] bytes = new byte[Math.min(roomBytes, source.remaining())];
        source.get(bytes);
        taken.writeBytes(bytes);
        roomBytes -= bytes.length;
        holding = holdsOutput;
        return bytes.length;
    }

    @Override
    public boolean flush() {
        holding &= holdsOutput;
        return !holding;
    }

    @Override
    public boolean hasBufferedOutput() {
        return holding;
    }

    @Override
    public boolean hasBufferedInput() {
        return holdsInput && incoming.hasRemaining();
    }

    @Override
    public void close() {
        ended = true;
    }
}
