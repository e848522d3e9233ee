package io.sluice.broker.internal.handler;

import static io.sluice.protocol.internal.wire.ErrorCode.INVALID_RECORD;
import static io.sluice.protocol.internal.wire.ErrorCode.INVALID_REQUIRED_ACKS;
import static io.sluice.protocol.internal.wire.ErrorCode.NONE;
import static io.sluice.protocol.internal.wire.ErrorCode.NOT_ENOUGH_REPLICAS;
import static io.sluice.protocol.internal.wire.ErrorCode.NOT_ENOUGH_REPLICAS_AFTER_APPEND;
import static io.sluice.protocol.internal.wire.ErrorCode.NOT_LEADER_OR_FOLLOWER;
import static io.sluice.protocol.internal.wire.ErrorCode.REQUEST_TIMED_OUT;
import static io.sluice.protocol.internal.wire.ErrorCode.UNKNOWN_TOPIC_OR_PARTITION;
import static io.sluice.protocol.internal.wire.ErrorCode.UNSUPPORTED_COMPRESSION_TYPE;

import io.sluice.broker.internal.base.Refusal;
import io.sluice.broker.internal.cluster.Node;
import io.sluice.broker.internal.cluster.Partition;
import io.sluice.broker.internal.log.BatchValidator;
import io.sluice.broker.internal.log.IncomingBatch;
import io.sluice.broker.internal.log.IncomingBatch.Kind;
import io.sluice.broker.internal.log.Log;
import io.sluice.broker.internal.log.ProduceBudget;
import io.sluice.compression.internal.Codec;
import io.sluice.protocol.internal.message.ProduceRequest;
import io.sluice.protocol.internal.message.ProduceResponse;
import io.sluice.protocol.internal.message.ProduceResponse.CurrentLeader;
import io.sluice.protocol.internal.message.ProduceResponse.RecordError;
import io.sluice.protocol.internal.message.TopicData;
import io.sluice.protocol.internal.record.RecordBatch;
import io.sluice.protocol.internal.wire.ErrorCode;
import io.sluice.protocol.internal.wire.MalformedMessageException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One partition's share of a Produce request: it is read, appended and replicated, unless it is refused on the way. */
final class PartitionWrite {
    private static final short ALL_REPLICAS = -1;

    private final ProduceRequest request;
    private final RequestContext context;
    private final ProduceBudget budget;
    private final int index;
    private @Nullable Partition partition;
    private @Nullable RecordBatch batch;
    private Log.@Nullable Appended appended;
    private int leaderEpoch;
    private @Nullable Refusal refusal;
    private boolean settled;

    PartitionWrite(
            ProduceRequest request,
            RequestContext context,
            ProduceBudget budget,
            TopicData<?> topic,
            ProduceRequest.Partition part) {
        this.request = request;
        this.context = context;
        this.budget = budget;
        this.index = part.index();
        attempt(() -> {
            partition = context.partition(topic, context.version() >= 13, index);
            batch = soleBatchOf(part);
            if (Math.abs(request.acks()) > 1) throw new Refusal(INVALID_REQUIRED_ACKS);
            checkLeadership();
        });
    }

    /** Takes a step, unless the write has its outcome already. A refusal becomes the outcome. */
    void attempt(Runnable step) {
        if (settled) return;
        try {
            step.run();
        } catch (Refusal refused) {
            refusal = budget.limitMessages(refused);
            settled = true;
        }
    }

    Partition partition() {
        return Objects.requireNonNull(partition);
    }

    RecordBatch batch() {
        return Objects.requireNonNull(batch);
    }

    void append() {
        attempt(() -> {
            checkLeadership();
            Partition target = partition();
            if (!target.hasRunningLeader()) throw new Refusal(REQUEST_TIMED_OUT); // frozen during the verification
            if (request.acks() == ALL_REPLICAS && !target.hasEnoughInSync()) {
                throw new Refusal(NOT_ENOUGH_REPLICAS, "Fewer replicas are in sync than min.insync.replicas demands");
            }
            RecordBatch accepted = new BatchValidator(
                            target.topic().config(),
                            budget,
                            context.cluster().scheduler().wallClockMillis())
                    .accept(batch());
            boolean transactional = accepted.isTransactional();
            leaderEpoch = target.leaderEpoch();
            appended = target.append(new IncomingBatch(
                    accepted,
                    transactional ? Kind.TRANSACTIONAL : Kind.PLAIN,
                    transactional && TransactionVerification.isImplicit(context)));
            settled = request.acks() != ALL_REPLICAS;
        });
    }

    /** Whether there is nothing more to wait for. */
    boolean isSettled() {
        attempt(() -> {
            checkLeadership();
            // After an election the batch may be gone, even if this node leads again.
            if (partition().leaderEpoch() != leaderEpoch) throw new Refusal(NOT_LEADER_OR_FOLLOWER);
            settled = appended != null && partition().highWatermark() >= appended.nextOffset();
            if (settled && !partition().hasEnoughInSync()) throw new Refusal(NOT_ENOUGH_REPLICAS_AFTER_APPEND);
        });
        return settled;
    }

    ProduceResponse.Partition outcome() {
        long logStart = partition == null || !partition.isLedBy(context.node())
                ? -1
                : partition.log().startOffset();
        if (refusal == null && appended != null) {
            // Kafka reports a duplicate's timestamp whatever the topic's timestamp type.
            boolean stamped =
                    appended.stored() == null || partition().topic().config().usesLogAppendTime();
            return new ProduceResponse.Partition(
                    index,
                    settled ? NONE : REQUEST_TIMED_OUT,
                    appended.baseOffset(),
                    stamped ? appended.maxTimestamp() : -1,
                    logStart,
                    List.of(),
                    null,
                    null);
        }
        Refusal refused = Objects.requireNonNull(refusal);
        List<RecordError> blamed = refused.badRecords().stream()
                .map(bad -> new RecordError(bad.index(), bad.reason()))
                .toList();
        String reason = refused.reason().equals(refused.error().name()) ? null : refused.reason();
        return new ProduceResponse.Partition(
                index, refused.error(), -1, -1, logStart, blamed, reason, hintFor(refused.error()));
    }

    /** Where the leader is now (KIP-951), if this node knows. */
    private @Nullable CurrentLeader hintFor(ErrorCode error) {
        if (error != NOT_LEADER_OR_FOLLOWER || partition == null || context.version() < 10) return null;
        Node leader = partition.leader();
        return leader == null || context.node().staleView() != null
                ? null
                : new CurrentLeader(leader.id(), partition.leaderEpoch());
    }

    private void checkLeadership() {
        if (partition().isDeleted()) throw new Refusal(UNKNOWN_TOPIC_OR_PARTITION);
        if (!partition().isLedBy(context.node())) throw new Refusal(NOT_LEADER_OR_FOLLOWER);
    }

    private RecordBatch soleBatchOf(ProduceRequest.Partition part) {
        try {
            ByteBuffer bytes = part.records().isEmpty()
                    ? ByteBuffer.allocate(0)
                    : part.records().get(0).duplicate();
            RecordBatch first = RecordBatch.readFrom(bytes);
            if (bytes.hasRemaining()) {
                throw new Refusal(INVALID_RECORD, "A request may hold only one batch per partition");
            }
            if (first.codec() == Codec.ZSTD && context.version() < 7) throw new Refusal(UNSUPPORTED_COMPRESSION_TYPE);
            return first;
        } catch (MalformedMessageException e) {
            throw new Refusal(INVALID_RECORD, String.valueOf(e.getMessage()));
        }
    }
}
