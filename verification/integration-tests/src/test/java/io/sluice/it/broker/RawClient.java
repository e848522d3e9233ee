package io.sluice.it.broker;

import static io.sluice.protocol.internal.wire.ErrorCode.CONCURRENT_TRANSACTIONS;
import static io.sluice.protocol.internal.wire.ErrorCode.COORDINATOR_LOAD_IN_PROGRESS;
import static io.sluice.protocol.internal.wire.ErrorCode.COORDINATOR_NOT_AVAILABLE;
import static io.sluice.protocol.internal.wire.ErrorCode.NOT_COORDINATOR;

import io.sluice.protocol.internal.message.FetchRequest;
import io.sluice.protocol.internal.message.FetchResponse;
import io.sluice.protocol.internal.message.Frames;
import io.sluice.protocol.internal.message.InitProducerIdRequest;
import io.sluice.protocol.internal.message.InitProducerIdResponse;
import io.sluice.protocol.internal.message.ProduceRequest;
import io.sluice.protocol.internal.message.ProduceResponse;
import io.sluice.protocol.internal.message.Request;
import io.sluice.protocol.internal.message.Response;
import io.sluice.protocol.internal.message.TopicData;
import io.sluice.protocol.internal.message.transaction.FindCoordinatorRequest;
import io.sluice.protocol.internal.message.transaction.FindCoordinatorResponse;
import io.sluice.protocol.internal.wire.ErrorCode;
import io.sluice.realkafka.internal.Await;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Sends exactly the requests that a test writes, on one blocking connection. */
final class RawClient implements AutoCloseable {
    private static final Set<ErrorCode> PASSING =
            Set.of(COORDINATOR_LOAD_IN_PROGRESS, COORDINATOR_NOT_AVAILABLE, NOT_COORDINATOR, CONCURRENT_TRANSACTIONS);

    private final Socket socket;
    private int correlationId;

    RawClient(String address) {
        int colon = address.lastIndexOf(':');
        try {
            socket = new Socket(address.substring(0, colon), Integer.parseInt(address.substring(colon + 1)));
            socket.setTcpNoDelay(true);
            socket.setSoTimeout((int) Await.LIMIT.toMillis());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    <R extends Response> R call(Request<R> request, int version) {
        send(request, version);
        return Frames.readResponse(request, (short) version, correlationId, readFrame());
    }

    /** Repeats a request for as long as a coordinator is starting or busy. */
    <R extends Response> R callUntilSettled(Request<R> request, int version, Function<R, ErrorCode> errorOf) {
        List<R> responses = new ArrayList<>();
        Await.until(request + " gets a lasting answer", () -> {
            responses.add(0, call(request, version));
            return !PASSING.contains(errorOf.apply(responses.get(0)));
        });
        return responses.get(0);
    }

    FindCoordinatorResponse findCoordinator(String key, byte type) {
        return callUntilSettled(new FindCoordinatorRequest(key, type), 3, FindCoordinatorResponse::errorCode);
    }

    long newProducerId() {
        return callUntilSettled(
                        new InitProducerIdRequest(null, 0, -1, (short) -1), 4, InitProducerIdResponse::errorCode)
                .producerId();
    }

    /** Writes to partition 0 with {@code acks=all}. */
    ProduceResponse.Partition produce(String topic, Batch batch) {
        return produce(request(null, -1, topic, 0, batch.bytes()), 12);
    }

    ProduceResponse.Partition produce(ProduceRequest request, int version) {
        return call(request, version).topics().get(0).partitions().get(0);
    }

    /** Reads partition 0. */
    FetchResponse.Partition fetch(String topic, long offset, byte isolation, int maxBytes) {
        return call(fetchRequest(topic, offset, isolation, maxBytes), 11)
                .topics()
                .get(0)
                .partitions()
                .get(0);
    }

    static FetchRequest fetchRequest(String topic, long offset, byte isolation, int maxBytes) {
        var wanted = new TopicData<>(topic, List.of(new FetchRequest.Partition(0, -1, offset, -1, maxBytes)));
        return new FetchRequest(-1, 0, 0, maxBytes, isolation, 0, -1, List.of(wanted), List.of(), "");
    }

    static ProduceRequest request(
            @Nullable String transactionalId, int acks, String topic, int partition, ByteBuffer... records) {
        var data = new TopicData<>(topic, List.of(new ProduceRequest.Partition(partition, List.of(records))));
        return new ProduceRequest(transactionalId, (short) acks, 60_000, List.of(data));
    }

    void send(Request<?> request, int version) {
        sendFrame(Frames.asReceived(Frames.request(request, (short) version, ++correlationId, "raw")));
    }

    void sendFrame(ByteBuffer body) {
        write(ByteBuffer.allocate(Integer.BYTES + body.remaining())
                .putInt(body.remaining())
                .put(body)
                .array());
    }

    void write(byte[] bytes) {
        try {
            socket.getOutputStream().write(bytes);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    ByteBuffer readFrame() {
        try {
            DataInputStream in = new DataInputStream(socket.getInputStream());
            return ByteBuffer.wrap(in.readNBytes(in.readInt()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Waits for the broker's next move, and says whether it was to end the connection. */
    boolean isCutOff() throws IOException {
        try {
            return socket.getInputStream().read() < 0;
        } catch (SocketException reset) {
            return true;
        }
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
