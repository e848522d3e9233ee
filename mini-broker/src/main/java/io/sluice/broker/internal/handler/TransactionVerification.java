package io.sluice.broker.internal.handler;

import static io.sluice.protocol.internal.wire.ErrorCode.CONCURRENT_TRANSACTIONS;
import static io.sluice.protocol.internal.wire.ErrorCode.INVALID_PRODUCER_EPOCH;
import static io.sluice.protocol.internal.wire.ErrorCode.INVALID_TXN_STATE;
import static io.sluice.protocol.internal.wire.ErrorCode.NONE;
import static io.sluice.protocol.internal.wire.ErrorCode.NOT_ENOUGH_REPLICAS;
import static io.sluice.protocol.internal.wire.ErrorCode.PRODUCER_FENCED;
import static io.sluice.protocol.internal.wire.ErrorCode.TRANSACTIONAL_ID_AUTHORIZATION_FAILED;
import static io.sluice.protocol.internal.wire.ErrorCode.TRANSACTION_ABORTABLE;

import io.sluice.broker.internal.base.Refusal;
import io.sluice.broker.internal.cluster.Partition;
import io.sluice.broker.internal.transaction.ProducerIdentity;
import io.sluice.broker.internal.transaction.TransactionCoordinator;
import io.sluice.protocol.internal.message.ProduceRequest;
import io.sluice.protocol.internal.record.RecordBatch;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.util.List;

/**
 * What a leader asks the coordinator before a transaction's first write to a partition. Under version 1 it verifies
 * that the producer has added the partition; under version 2 it adds it (KIP-890).
 */
final class TransactionVerification {
    private static final int MAX_WAIT_MILLIS = 100;
    private static final int RETRY_MILLIS = 20;

    private final ProduceRequest request;
    private final RequestContext context;
    private final List<PartitionWrite> writes;
    private final Runnable then;
    private int waitedMillis;
    private boolean mustWait;

    private TransactionVerification(
            ProduceRequest request, RequestContext context, List<PartitionWrite> writes, Runnable then) {
        this.request = request;
        this.context = context;
        this.writes = writes;
        this.then = then;
    }

    /** Refuses the writes that their transaction does not cover, and goes on. */
    static void verify(ProduceRequest request, RequestContext context, List<PartitionWrite> writes, Runnable then) {
        new TransactionVerification(request, context, writes, then).proceed();
    }

    /** Whether the request follows transaction version 2. */
    static boolean isImplicit(RequestContext context) {
        return context.version() >= 12;
    }

    private void proceed() {
        mustWait = false;
        for (PartitionWrite write : writes) write.attempt(() -> check(write.partition(), write.batch()));
        if (mustWait) {
            waitedMillis += RETRY_MILLIS;
            context.cluster().scheduler().afterMillis(RETRY_MILLIS, this::proceed);
        } else {
            then.run();
        }
    }

    private void check(Partition partition, RecordBatch batch) {
        if (!batch.isTransactional()) return;
        String id = request.transactionalId();
        if (id == null) throw new Refusal(TRANSACTIONAL_ID_AUTHORIZATION_FAILED);
        if (partition.log().hasOpenTransaction(batch.producerId(), batch.producerEpoch())) return;
        if (context.node().isStopped() || !context.services().coordinators().isReady(id)) throw coordinatorTrouble();

        TransactionCoordinator coordinator = context.services().transactions();
        ProducerIdentity producer = new ProducerIdentity(batch.producerId(), batch.producerEpoch());
        ErrorCode error = Refusal.errorOf(() -> {
            if (isImplicit(context)) {
                coordinator.addPartitions(id, producer, List.of(partition));
            } else {
                coordinator.verifyPartition(id, producer, partition);
            }
        });
        if (error == CONCURRENT_TRANSACTIONS && isImplicit(context) && waitedMillis < MAX_WAIT_MILLIS) {
            mustWait = true;
        } else if (error != NONE) {
            throw asProduceError(error);
        }
    }

    private Refusal asProduceError(ErrorCode error) {
        return switch (error) {
            case PRODUCER_FENCED -> new Refusal(INVALID_PRODUCER_EPOCH);
            case CONCURRENT_TRANSACTIONS -> isImplicit(context) ? new Refusal(error) : coordinatorTrouble();
            case TRANSACTION_ABORTABLE ->
                new Refusal(
                        context.version() >= 11 ? error : INVALID_TXN_STATE,
                        "Partition was not added to the transaction");
            default -> new Refusal(error);
        };
    }

    /** Kafka picks this error because every client retries it. */
    private static Refusal coordinatorTrouble() {
        return new Refusal(NOT_ENOUGH_REPLICAS, "The transaction's coordinator could not verify the partition");
    }
}
