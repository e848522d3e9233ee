package io.sluice.broker.internal.handler;

import static io.sluice.protocol.internal.wire.ErrorCode.NONE;

import io.sluice.broker.internal.cluster.DelayedOperation;
import io.sluice.broker.internal.cluster.Node;
import io.sluice.broker.internal.cluster.Partition;
import io.sluice.broker.internal.fault.Target;
import io.sluice.broker.internal.log.ProduceBudget;
import io.sluice.protocol.internal.message.BrokerEndpoint;
import io.sluice.protocol.internal.message.ProduceRequest;
import io.sluice.protocol.internal.message.ProduceResponse;
import io.sluice.protocol.internal.message.Response;
import io.sluice.protocol.internal.message.TopicData;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * Not modelled: quotas, formats before batch version 2, and the way in which Kafka remembers the
 * lowest sequence that it has refused while it verifies a transaction.
 */
final class ProduceHandler implements Handler {
    private final ProduceRequest request;
    private final RequestContext context;
    private final List<PartitionWrite> writes = new ArrayList<>();

    ProduceHandler(ProduceRequest request, RequestContext context) {
        this.request = request;
        this.context = context;
    }

    @Override
    public void handle(Consumer<Response> reply) {
        ProduceBudget budget = new ProduceBudget(context.cluster().options().maxDecompressedBytes);
        for (TopicData<ProduceRequest.Partition> topic : request.topics()) {
            for (ProduceRequest.Partition part : topic.partitions()) {
                writes.add(new PartitionWrite(request, context, budget, topic, part));
            }
        }
        TransactionVerification.verify(request, context, writes, () -> appendAll(reply));
    }

    private void appendAll(Consumer<Response> reply) {
        List<Partition> awaited = new ArrayList<>();
        for (PartitionWrite write : writes) {
            write.append();
            if (!write.isSettled()) awaited.add(write.partition());
        }
        DelayedOperation.until(
                context.cluster().scheduler(),
                awaited,
                request.timeoutMs(),
                this::settleAll,
                () -> reply.accept(response()));
    }

    private boolean settleAll() {
        boolean settled = true;
        for (PartitionWrite write : writes) settled &= write.isSettled();
        return settled;
    }

    private Response response() {
        Iterator<PartitionWrite> inOrder = writes.iterator();
        Map<Integer, BrokerEndpoint> leaders = new TreeMap<>();
        List<TopicData<ProduceResponse.Partition>> outcomes = TopicData.mapAll(request.topics(), (topic, part) -> {
            ProduceResponse.Partition outcome = inOrder.next().outcome();
            ProduceResponse.CurrentLeader hint = outcome.currentLeader();
            if (hint != null) {
                Node node = context.cluster().node(hint.leaderId());
                leaders.put(node.id(), new BrokerEndpoint(node.id(), node.host(), node.port(), node.rack()));
            }
            return outcome;
        });
        return new ProduceResponse(outcomes, context.throttleMillis(), List.copyOf(leaders.values()));
    }

    @Override
    public Response refuse(ErrorCode error) {
        return new ProduceResponse(
                TopicData.mapAll(request.topics(), (topic, part) -> failure(part.index(), error)), 0, List.of());
    }

    /** A partition that really failed keeps its own error: no append happened there. */
    @Override
    public Response failAfterApplying(Response truth, Target target, ErrorCode error) {
        ProduceResponse response = (ProduceResponse) truth;
        return new ProduceResponse(
                TopicData.mapAll(
                        context.named(response.topics()),
                        (topic, outcome) -> outcome.errorCode() == NONE && target.covers(topic, outcome.index())
                                ? failure(outcome.index(), error)
                                : outcome),
                0,
                response.nodeEndpoints());
    }

    @Override
    public boolean namesTarget(Target target) {
        return RequestParts.includeTarget(context.named(request.topics()), ProduceRequest.Partition::index, target);
    }

    @Override
    public boolean isAnswered() {
        return request.acks() != 0 || context.cluster().options().answerAcksZero;
    }

    /** With no response to carry an error, closing is the only way to tell the client. */
    @Override
    public boolean endsConnection(Response response) {
        return !isAnswered()
                && ((ProduceResponse) response)
                        .topics().stream()
                                .flatMap(topic -> topic.partitions().stream())
                                .anyMatch(outcome -> outcome.errorCode() != NONE);
    }

    private static ProduceResponse.Partition failure(int index, ErrorCode error) {
        return new ProduceResponse.Partition(index, error, -1, -1, -1, List.of(), null, null);
    }
}
