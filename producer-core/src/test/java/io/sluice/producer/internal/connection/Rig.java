package io.sluice.producer.internal.connection;

import io.sluice.producer.internal.config.Settings;
import io.sluice.producer.internal.network.Link;
import io.sluice.producer.internal.network.LinkListener;
import io.sluice.producer.internal.network.Offload;
import io.sluice.protocol.internal.message.ApiVersionsResponse;
import io.sluice.protocol.internal.message.ApiVersionsResponse.ApiVersion;
import io.sluice.protocol.internal.message.Frames;
import io.sluice.protocol.internal.message.InitProducerIdRequest;
import io.sluice.protocol.internal.message.InitProducerIdResponse;
import io.sluice.protocol.internal.message.Request;
import io.sluice.protocol.internal.message.RequestHeader;
import io.sluice.protocol.internal.message.Response;
import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.function.LongConsumer;

/** A connection with no socket, whose broker, DNS and clock the test plays by hand. */
final class Rig implements ConnectionListener {
    final List<String> events = new ArrayList<>();
    final List<Peer> peers = new ArrayList<>();
    final BrokerConnection connection;
    int addressCount = 1;
    int lookups;
    long nowNanos;

    private final Queue<LongConsumer> posted = new ArrayDeque<>();

    Rig(String... pairs) {
        Map<String, Object> given = new HashMap<>(Map.of("bootstrap.servers", "broker.test:9092"));
        Arrays.stream(pairs).map(pair -> pair.split("=", 2)).forEach(pair -> given.put(pair[0], pair[1]));
        Connector connector = new Connector(
                Settings.parse(given),
                (address, tls, listener) -> new Peer(address, listener),
                this::resolve,
                new Offload(Runnable::run, posted::add),
                new Random(1));
        connection = connector.newConnection(1, "broker.test", 9092, this);
    }

    static ApiVersionsResponse allVersions() {
        List<ApiVersion> all =
                Arrays.stream(ApiKey.values()).map(ApiVersion::of).toList();
        return new ApiVersionsResponse(
                ErrorCode.NONE,
                all,
                0,
                List.of(),
                7,
                List.of(new ApiVersionsResponse.FinalizedFeature("transaction.version", (short) 2, (short) 2)));
    }

    static InitProducerIdResponse answer(int throttleMillis) {
        return new InitProducerIdResponse(throttleMillis, ErrorCode.NONE, 1, (short) 0);
    }

    /** Connects as far as the first address being dialled. */
    Peer dial() {
        connection.connect(nowNanos);
        runPosted();
        return peer();
    }

    /** Connects as far as the versions being agreed. */
    Peer greet() {
        Peer peer = dial();
        peer.accept();
        peer.answer(allVersions());
        events.clear();
        return peer;
    }

    Peer peer() {
        return peers.get(peers.size() - 1);
    }

    void runPosted() {
        while (!posted.isEmpty()) posted.remove().accept(nowNanos);
    }

    void pass(long millis) {
        nowNanos += TimeUnit.MILLISECONDS.toNanos(millis);
        connection.advance(nowNanos);
    }

    /** Moves to the next deadline, and returns how far that was. */
    long passToDeadline() {
        long waitNanos = Math.max(0, connection.nextDeadlineNanos() - nowNanos);
        nowNanos += waitNanos;
        connection.advance(nowNanos);
        return TimeUnit.NANOSECONDS.toMillis(waitNanos);
    }

    boolean canSend() {
        return connection.canSend(nowNanos);
    }

    void send(String name, boolean expectsResponse) {
        send(name, new InitProducerIdRequest(null, 0, -1, (short) -1), (short) 4, expectsResponse);
    }

    <R extends Response> void send(String name, Request<R> request, short version, boolean expectsResponse) {
        ResponseHandler<R> handler = new ResponseHandler<>() {
            @Override
            public void onWritten(long now) {
                events.add(name + " written");
            }

            @Override
            public void onResponse(R response, long now) {
                events.add(name + " answered");
            }

            @Override
            public void onFailure(ConnectionFailure cause, boolean anyByteSent, long now) {
                events.add(name + (anyByteSent ? " in doubt" : " not sent"));
            }
        };
        connection.send(request, version, expectsResponse, handler, nowNanos);
    }

    @Override
    public void onReady(long now) {
        events.add("ready");
    }

    @Override
    public void onFailed(ConnectionFailure failure, long now) {
        events.add("failed");
    }

    private List<InetAddress> resolve(String host) throws UnknownHostException {
        lookups++;
        List<InetAddress> addresses = new ArrayList<>();
        for (int i = 1; i <= addressCount; i++) {
            addresses.add(InetAddress.getByAddress(new byte[] {127, 0, 0, (byte) i}));
        }
        return addresses;
    }

    /** The far end of one link. */
    final class Peer implements Link {
        final InetSocketAddress address;
        final LinkListener listener;
        final Queue<RequestHeader> unanswered = new ArrayDeque<>();
        boolean full;
        boolean closed;

        Peer(InetSocketAddress address, LinkListener listener) {
            this.address = address;
            this.listener = listener;
            peers.add(this);
        }

        void accept() {
            listener.onOpen(nowNanos);
        }

        void answer(Response response) {
            listener.onFrame(Frames.asReceived(Frames.response(unanswered.remove(), response)), nowNanos);
            runPosted();
        }

        void breakWith(IOException cause) {
            listener.onClosed(cause, nowNanos);
        }

        @Override
        public boolean send(ByteBuffer[] frame) {
            unanswered.add(Frames.readRequestHeader(Frames.asReceived(frame)));
            return !full;
        }

        @Override
        public boolean hasStartedFrame() {
            return !full;
        }

        @Override
        public void close() {
            closed = true;
        }
    }
}
