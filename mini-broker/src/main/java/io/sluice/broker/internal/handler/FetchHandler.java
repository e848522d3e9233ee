package io.sluice.broker.internal.handler;

import static io.sluice.protocol.internal.wire.ErrorCode.FETCH_SESSION_ID_NOT_FOUND;
import static io.sluice.protocol.internal.wire.ErrorCode.NONE;
import static io.sluice.protocol.internal.wire.ErrorCode.NOT_LEADER_OR_FOLLOWER;
import static io.sluice.protocol.internal.wire.ErrorCode.OFFSET_OUT_OF_RANGE;
import static io.sluice.protocol.internal.wire.ErrorCode.UNSUPPORTED_COMPRESSION_TYPE;

import io.sluice.broker.internal.base.Refusal;
import io.sluice.broker.internal.cluster.DelayedOperation;
import io.sluice.broker.internal.cluster.Node;
import io.sluice.broker.internal.cluster.Partition;
import io.sluice.broker.internal.fault.Target;
import io.sluice.broker.internal.log.Log;
import io.sluice.broker.internal.log.StoredBatch;
import io.sluice.compression.internal.Codec;
import io.sluice.protocol.internal.message.FetchRequest;
import io.sluice.protocol.internal.message.FetchResponse;
import io.sluice.protocol.internal.message.FetchResponse.AbortedTransaction;
import io.sluice.protocol.internal.message.Response;
import io.sluice.protocol.internal.message.TopicData;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** Not modelled: fetch sessions, which are declined, and fetches by replicas, which copy in memory. */
final class FetchHandler implements Handler {
    /** Below Kafka's 55 MiB, so that several consumers' answers fit in what the connections may hold. */
    private static final int MAX_RESPONSE_BYTES = 16 << 20;

    private static final int NO_REPLICA = -1;

    private final FetchRequest request;
    private final RequestContext context;

    // What the latest reading found.
    private final Set<Partition> partitions = new LinkedHashSet<>();
    private List<TopicData<FetchResponse.Partition>> found = List.of();
    private long foundBytes;
    private boolean urgent;

    FetchHandler(FetchRequest request, RequestContext context) {
        this.request = request;
        this.context = context;
    }

    @Override
    public void handle(Consumer<Response> reply) {
        if (request.sessionId() != 0) {
            reply.accept(new FetchResponse(0, FETCH_SESSION_ID_NOT_FOUND, 0, List.of()));
            return;
        }
        RequestParts.checkDistinct(request.topics(), FetchRequest.Partition::partition);
        Runnable answer = () -> reply.accept(new FetchResponse(context.throttleMillis(), NONE, 0, found));
        if (readAll() || isPadded()) {
            answer.run();
        } else {
            DelayedOperation.until(
                    context.cluster().scheduler(), List.copyOf(partitions), request.maxWaitMs(), this::readAll, answer);
        }
    }

    @Override
    public Response refuse(ErrorCode error) {
        return new FetchResponse(0, NONE, 0, TopicData.mapAll(request.topics(), (topic, part) -> failure(part, error)));
    }

    @Override
    public boolean namesTarget(Target target) {
        return RequestParts.includeTarget(request.topics(), FetchRequest.Partition::partition, target);
    }

    /** A request stays in memory while it waits, so it may hold no more than the partitions that it waits for. */
    private boolean isPadded() {
        return !request.forgottenTopics().isEmpty()
                || request.topics().stream()
                        .anyMatch(topic -> topic.partitions().isEmpty());
    }

    /** Reads every partition afresh, and says whether the result is worth sending. */
    private boolean readAll() {
        foundBytes = 0;
        found = RequestParts.answer(request.topics(), this::read, this::failure);
        return urgent || foundBytes >= request.minBytes() || partitions.isEmpty();
    }

    private FetchResponse.Partition read(String topic, FetchRequest.Partition wanted) {
        Partition partition = context.partition(topic, wanted.partition());
        partitions.add(partition);
        Log log = logToRead(partition, wanted);
        long highWatermark = Math.min(partition.highWatermark(), log.endOffset());
        long stableOffset = log.stableOffset(highWatermark);
        boolean committedOnly = request.isolationLevel() == FetchRequest.READ_COMMITTED;

        int nearerReplica = nearerReplica(partition, wanted.fetchOffset());
        urgent |= nearerReplica != NO_REPLICA;
        long limit = nearerReplica != NO_REPLICA ? 0 : committedOnly ? stableOffset : highWatermark;
        List<StoredBatch> batches = withinLimits(log.batches(wanted.fetchOffset(), limit), wanted.partitionMaxBytes());

        return new FetchResponse.Partition(
                wanted.partition(),
                NONE,
                highWatermark,
                stableOffset,
                log.startOffset(),
                committedOnly ? abortedAmong(batches, log) : null,
                nearerReplica,
                batches.stream().map(batch -> batch.content().buffer()).toList());
    }

    private Log logToRead(Partition partition, FetchRequest.Partition wanted) {
        RequestContext.checkEpoch(partition, wanted.currentLeaderEpoch());
        Log log = partition.logOn(context.node());
        boolean mayFollow = context.version() >= 11 && partition.leader() != null;
        if (log == null || !(mayFollow || partition.isLedBy(context.node()))) throw new Refusal(NOT_LEADER_OR_FOLLOWER);
        if (wanted.fetchOffset() < log.startOffset() || wanted.fetchOffset() > log.endOffset()) {
            throw new Refusal(OFFSET_OUT_OF_RANGE);
        }
        if (context.version() < 10 && partition.topic().config().codec() == Codec.ZSTD) {
            throw new Refusal(UNSUPPORTED_COMPRESSION_TYPE);
        }
        return log;
    }

    /** An in-sync follower in the client's rack, if the leader is not there itself (KIP-392). */
    private int nearerReplica(Partition partition, long offset) {
        String rack = request.rackId();
        if (rack.isEmpty()
                || !partition.isLedBy(context.node())
                || rack.equals(context.node().rack())) return NO_REPLICA;
        for (int id : partition.view().inSync()) {
            Node node = context.cluster().node(id);
            Log log = partition.logOn(node);
            if (rack.equals(node.rack()) && log != null && log.endOffset() >= offset) return id;
        }
        return NO_REPLICA;
    }

    /** The response's first batch is sent whatever its size, so that a consumer always makes progress. */
    private List<StoredBatch> withinLimits(List<StoredBatch> available, int partitionMaxBytes) {
        long limit = Math.min(foundBytes + partitionMaxBytes, Math.min(request.maxBytes(), MAX_RESPONSE_BYTES));
        int count = 0;
        for (StoredBatch batch : available) {
            if (foundBytes > 0 && foundBytes + batch.sizeBytes() > limit) {
                // Waiting cannot bring a full response up to the client's minimum.
                urgent |= foundBytes + batch.sizeBytes() > MAX_RESPONSE_BYTES;
                break;
            }
            foundBytes += batch.sizeBytes();
            count++;
        }
        return available.subList(0, count);
    }

    private static List<AbortedTransaction> abortedAmong(List<StoredBatch> batches, Log log) {
        if (batches.isEmpty()) return List.of();
        return log
                .aborted(
                        batches.get(0).baseOffset(),
                        batches.get(batches.size() - 1).nextOffset())
                .stream()
                .map(aborted -> new AbortedTransaction(aborted.producerId(), aborted.firstOffset()))
                .toList();
    }

    private FetchResponse.Partition failure(FetchRequest.Partition wanted, ErrorCode error) {
        urgent = true;
        return new FetchResponse.Partition(wanted.partition(), error, -1, -1, -1, null, NO_REPLICA, List.of());
    }
}
