package io.sluice.protocol.internal.net;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.Queue;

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
    public boolean write(Queue<ByteBuffer> sources) {
        if (!sources.isEmpty()) writes++;
        holding = holdsOutput && (holding || !sources.isEmpty());
        while (roomBytes > 0 && !sources.isEmpty()) {
            taken.write(sources.element().get());
            roomBytes--;
            if (!sources.element().hasRemaining()) sources.remove();
        }
        return sources.isEmpty() && !holding;
    }

    @Override
    public long sentBytes() {
        return taken.size();
    }

    @Override
    public int writeBufferBytes() {
        return 0;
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
