package io.sluice.realkafka.internal;

import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.Socket;
import java.net.URI;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;

/** Stands between clients and the nodes of a cluster, and mistreats Produce requests. Other requests pass. */
public final class FaultyProxy implements AutoCloseable {
    /** What happens to one Produce request. */
    public enum Fault {
        NONE,
        /** Half of the request reaches the broker, then the connection is cut. */
        CUT_REQUEST,
        /** The broker handles the request; the connection is cut in place of the response. */
        LOSE_RESPONSE,
        DELAY_REQUEST,
        DELAY_RESPONSE,
        /** The client is cut off, and the broker gets the request late enough for a retry to overtake it. */
        DELIVER_AFTER_CUT
    }

    private static final short PRODUCE = 0;
    private static final Duration DELAY = Duration.ofMillis(200);

    private final String bootstrapServers;
    private final int firstNodesPort;
    private final ProxySockets sockets = new ProxySockets();
    private final Map<Fault, Integer> caused = new ConcurrentHashMap<>();
    private volatile Supplier<Fault> faults = () -> Fault.NONE;

    FaultyProxy(Listener listener) {
        bootstrapServers = listener.bootstrapServers();
        firstNodesPort = listener.ports().get(0);
        sockets.listen(listener, this::relay);
    }

    public String bootstrapServers() {
        return bootstrapServers;
    }

    /** An address that bypasses the proxy. The metadata that it gives still leads through the proxy. */
    public String directAddress() {
        return Ports.HOST + ":" + firstNodesPort;
    }

    /** Cuts every connection, and has the advertised addresses lead to another cluster's first node. */
    public void divertTo(RealKafka other) {
        sockets.divertTo(
                URI.create("//" + other.bootstrapServers().split(",", -1)[0]).getPort());
    }

    public void endDiversion() {
        sockets.divertTo(0);
    }

    /** Asks the supplier, from the proxy's threads, what to do to each Produce request from now on. */
    public void inject(Supplier<Fault> faults) {
        this.faults = faults;
    }

    /** Causes a random fault, chosen by the seed, on about one Produce request in so many. */
    public void injectAtRandom(int oneIn, long seed) {
        Random random = new Random(seed);
        Fault[] kinds = EnumSet.complementOf(EnumSet.of(Fault.NONE)).toArray(Fault[]::new);
        inject(() -> random.nextInt(oneIn) == 0 ? kinds[random.nextInt(kinds.length)] : Fault.NONE);
    }

    public int timesCaused(Fault fault) {
        return caused.getOrDefault(fault, 0);
    }

    @Override
    public void close() {
        sockets.close();
    }

    private void relay(Socket client, Socket broker) throws IOException {
        // Kafka answers in order. A request with acks=0 has no answer, so it may not be mixed with faults.
        Queue<Fault> awaitingResponse = new ConcurrentLinkedQueue<>();
        sockets.spawn(() -> forwardResponses(broker, client, awaitingResponse), client);
        forwardRequests(client, broker, awaitingResponse);
    }

    private void forwardRequests(Socket client, Socket broker, Queue<Fault> awaitingResponse) throws IOException {
        DataInputStream in = new DataInputStream(client.getInputStream());
        OutputStream out = broker.getOutputStream();
        while (true) {
            byte[] frame = readFrame(in);
            Fault fault = ByteBuffer.wrap(frame).getShort(Integer.BYTES) == PRODUCE ? faults.get() : Fault.NONE;
            caused.merge(fault, 1, Integer::sum);
            awaitingResponse.add(fault);
            switch (fault) {
                case NONE, LOSE_RESPONSE, DELAY_RESPONSE -> out.write(frame);
                case DELAY_REQUEST -> writeLate(out, frame);
                case CUT_REQUEST -> {
                    out.write(frame, 0, frame.length / 2);
                    return;
                }
                case DELIVER_AFTER_CUT -> {
                    client.close();
                    writeLate(out, frame);
                    Await.pause(DELAY); // Kafka may drop what it has not read when a connection closes.
                    return;
                }
            }
        }
    }

    private static void forwardResponses(Socket broker, Socket client, Queue<Fault> awaitingResponse)
            throws IOException {
        DataInputStream in = new DataInputStream(broker.getInputStream());
        OutputStream out = client.getOutputStream();
        while (true) {
            byte[] frame = readFrame(in);
            Fault fault = awaitingResponse.remove();
            if (fault == Fault.LOSE_RESPONSE) {
                return;
            } else if (fault == Fault.DELAY_RESPONSE) {
                writeLate(out, frame);
            } else {
                out.write(frame);
            }
        }
    }

    private static void writeLate(OutputStream out, byte[] frame) throws IOException {
        Await.pause(DELAY);
        out.write(frame);
    }

    private static byte[] readFrame(DataInputStream in) throws IOException {
        int length = in.readInt();
        byte[] frame =
                ByteBuffer.allocate(Integer.BYTES + length).putInt(length).array();
        in.readFully(frame, Integer.BYTES, length);
        return frame;
    }
}
