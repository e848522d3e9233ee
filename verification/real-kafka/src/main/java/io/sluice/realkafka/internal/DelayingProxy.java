package io.sluice.realkafka.internal;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/**
 * Makes loopback behave like a long link: every byte arrives half a round trip after it was sent. Bandwidth is not
 * limited, and TCP's window is not modelled.
 */
public final class DelayingProxy implements AutoCloseable {
    private static final int READ_BYTES = 256 << 10;

    private final ProxySockets sockets = new ProxySockets();
    private final String bootstrapServers;
    private volatile long oneWayNanos;

    DelayingProxy(Listener listener) {
        bootstrapServers = listener.bootstrapServers();
        sockets.listen(listener, this::relay);
    }

    public String bootstrapServers() {
        return bootstrapServers;
    }

    /** Takes effect on open connections too. */
    public void setRoundTrip(Duration roundTrip) {
        oneWayNanos = roundTrip.toNanos() / 2;
    }

    @Override
    public void close() {
        sockets.close();
    }

    private void relay(Socket client, Socket broker) throws IOException, InterruptedException {
        sockets.spawn(() -> forward(broker, client), client);
        forward(client, broker);
    }

    /** Returns when all that {@code from} sent before it hung up has been passed on. */
    private void forward(Socket from, Socket to) throws IOException, InterruptedException {
        // The senders' own limits on requests in flight bound this queue.
        BlockingQueue<Segment> underWay = new LinkedBlockingQueue<>();
        sockets.spawn(() -> read(from.getInputStream(), underWay), () -> underWay.add(Segment.END));
        OutputStream out = to.getOutputStream();
        for (Segment segment = underWay.take(); segment.bytes.length > 0; segment = underWay.take()) {
            Pace.sleepUntil(segment.arrivalNanos);
            out.write(segment.bytes);
        }
    }

    private void read(InputStream in, BlockingQueue<Segment> underWay) throws IOException {
        byte[] buffer = new byte[READ_BYTES];
        for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
            underWay.add(new Segment(Arrays.copyOf(buffer, count), System.nanoTime() + oneWayNanos));
        }
    }

    private static final class Segment {
        static final Segment END = new Segment(new byte[0], 0);

        final byte[] bytes;
        final long arrivalNanos;

        Segment(byte[] bytes, long arrivalNanos) {
            this.bytes = bytes;
            this.arrivalNanos = arrivalNanos;
        }
    }
}
