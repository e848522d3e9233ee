package io.sluice.broker.internal.telemetry;

import static io.sluice.protocol.internal.message.GetTelemetrySubscriptionsRequest.NO_INSTANCE_ID;

import io.sluice.broker.internal.base.Refusal;
import io.sluice.compression.internal.Codec;
import io.sluice.compression.internal.DecompressionException;
import io.sluice.protocol.internal.message.GetTelemetrySubscriptionsResponse;
import io.sluice.protocol.internal.message.PushTelemetryRequest;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/** One subscription for all clients. Not modelled: matching clients, and refusing a request that comes too early. */
public final class ClientMetrics {
    /** An accepted push, decompressed. */
    public record Push(UUID clientInstanceId, boolean terminating, ByteBuffer data) {}

    private static final int MAX_PUSH_BYTES = 1 << 20;
    private static final int MAX_KEPT_BYTES = 16 << 20;
    private static final int BYTES_PER_ENTRY = 128;
    private static final List<Byte> CODECS = Stream.of(Codec.ZSTD, Codec.LZ4, Codec.GZIP, Codec.SNAPPY)
            .map(codec -> (byte) codec.id())
            .toList();

    private final Deque<Push> pushes = new ArrayDeque<>();
    private long keptBytes;
    private List<String> prefixes = List.of();
    private int intervalMillis = (int) Duration.ofMinutes(5).toMillis();
    private int subscriptionId;
    private long instances;

    public void subscribe(int newIntervalMillis, List<String> newPrefixes) {
        intervalMillis = newIntervalMillis;
        prefixes = newPrefixes;
        subscriptionId++;
    }

    public GetTelemetrySubscriptionsResponse subscriptionFor(UUID clientInstanceId, int throttleMillis) {
        UUID id = clientInstanceId.equals(NO_INSTANCE_ID) ? new UUID(++instances, instances) : clientInstanceId;
        return new GetTelemetrySubscriptionsResponse(
                throttleMillis,
                ErrorCode.NONE,
                id,
                subscriptionId,
                CODECS,
                intervalMillis,
                MAX_PUSH_BYTES,
                true,
                prefixes);
    }

    public void accept(PushTelemetryRequest push) {
        Codec codec = Codec.forId(push.compressionType());
        if (push.clientInstanceId().equals(NO_INSTANCE_ID)) throw new Refusal(ErrorCode.INVALID_REQUEST);
        if (push.subscriptionId() != subscriptionId) throw new Refusal(ErrorCode.UNKNOWN_SUBSCRIPTION_ID);
        if (codec == null) throw new Refusal(ErrorCode.UNSUPPORTED_COMPRESSION_TYPE);
        if (push.metrics().length > MAX_PUSH_BYTES) throw new Refusal(ErrorCode.TELEMETRY_TOO_LARGE);
        try {
            keep(new Push(
                    push.clientInstanceId(),
                    push.terminating(),
                    codec.decompress(ByteBuffer.wrap(push.metrics()), MAX_KEPT_BYTES / 2)));
        } catch (DecompressionException e) {
            throw new Refusal(ErrorCode.INVALID_RECORD);
        }
    }

    public List<Push> pushes() {
        return List.copyOf(pushes);
    }

    private void keep(Push push) {
        pushes.add(push);
        keptBytes += sizeOf(push);
        while (keptBytes > MAX_KEPT_BYTES) keptBytes -= sizeOf(pushes.remove());
    }

    private static int sizeOf(Push push) {
        return BYTES_PER_ENTRY + push.data().capacity();
    }
}
