package io.sluice.broker.internal.transaction;

import static io.sluice.protocol.internal.wire.ErrorCode.CONCURRENT_TRANSACTIONS;
import static io.sluice.protocol.internal.wire.ErrorCode.INVALID_PRODUCER_ID_MAPPING;
import static io.sluice.protocol.internal.wire.ErrorCode.INVALID_TRANSACTION_TIMEOUT;
import static io.sluice.protocol.internal.wire.ErrorCode.INVALID_TXN_STATE;
import static io.sluice.protocol.internal.wire.ErrorCode.PRODUCER_FENCED;
import static io.sluice.protocol.internal.wire.ErrorCode.TRANSACTIONAL_ID_NOT_FOUND;
import static io.sluice.protocol.internal.wire.ErrorCode.TRANSACTION_ABORTABLE;

import io.sluice.broker.internal.base.Refusal;
import io.sluice.broker.internal.base.Scheduler;
import io.sluice.broker.internal.cluster.Cluster;
import io.sluice.broker.internal.cluster.CoordinatorMemory;
import io.sluice.broker.internal.cluster.DelayedOperation;
import io.sluice.broker.internal.cluster.Partition;
import io.sluice.broker.internal.transaction.Transaction.State;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Hands out producer ids, and runs transactions under both protocols: version 1, and version 2 of KIP-890. */
public final class TransactionCoordinator {
    private static final Duration MAX_TIME_LIMIT = Duration.ofMinutes(15);
    private static final long ID_EXPIRY_NANOS = Duration.ofDays(7).toNanos();

    private final Cluster cluster;
    private final Scheduler scheduler;
    private final GroupOffsets groupOffsets;
    private final Map<String, Transaction> transactions = new HashMap<>();

    public TransactionCoordinator(Cluster cluster, GroupOffsets groupOffsets) {
        this.cluster = cluster;
        this.scheduler = cluster.scheduler();
        this.groupOffsets = groupOffsets;
        cluster.coordinatorMemory().addHolder(this::sizeBytes);
    }

    public ProducerIdentity newProducer() {
        return new ProducerIdentity(cluster.newProducerId(), (short) 0);
    }

    /** Fences the id's earlier producers. {@code caller} is NONE for a new one, or names one that wants a new epoch. */
    public ProducerIdentity init(String id, Duration timeLimit, ProducerIdentity caller) {
        if (timeLimit.toMillis() <= 0 || timeLimit.compareTo(MAX_TIME_LIMIT) > 0) {
            throw new Refusal(INVALID_TRANSACTION_TIMEOUT);
        }
        Transaction transaction = find(id);
        if (transaction == null) {
            cluster.coordinatorMemory().reserve(CoordinatorMemory.sizeOfOwner(id));
            transaction = new Transaction(newProducer(), scheduler, this::fence);
            transactions.put(id, transaction);
        } else {
            takeOver(transaction, caller);
        }
        transaction.timeLimit = timeLimit;
        transaction.lastUsedNanos = scheduler.nowNanos();
        return transaction.producer;
    }

    public void addPartitions(String id, ProducerIdentity producer, List<Partition> partitions) {
        cluster.coordinatorMemory().reserve((long) CoordinatorMemory.BYTES_PER_ENTRY * partitions.size());
        open(id, producer).partitions.addAll(partitions);
    }

    public void addGroup(String id, ProducerIdentity producer, String group) {
        cluster.coordinatorMemory().reserve(CoordinatorMemory.sizeOfEntry(group));
        open(id, producer).groups.add(group);
    }

    /** Refuses a write to a partition that the producer has not added to its open transaction. */
    public void verifyPartition(String id, ProducerIdentity producer, Partition partition) {
        if (!current(id, producer).partitions.contains(partition)) throw new Refusal(TRANSACTION_ABORTABLE);
    }

    public void verifyGroup(String id, ProducerIdentity producer, String group) {
        if (!current(id, producer).groups.contains(group)) throw new Refusal(TRANSACTION_ABORTABLE);
    }

    /** Ends a transaction under version 1, where the epoch stays as it is. */
    public void endKeepingEpoch(String id, ProducerIdentity producer, boolean commit) {
        Transaction transaction = owned(id, producer);
        if (transaction.state == State.OPEN) {
            decide(transaction, commit, producer);
        } else {
            checkRepeatedEnd(transaction, commit);
        }
    }

    /** Ends a transaction under version 2, and returns the producer's next id and epoch. */
    public ProducerIdentity endRaisingEpoch(String id, ProducerIdentity producer, boolean commit) {
        Transaction known = find(id);
        boolean decided = known != null && (known.state == State.ENDING || known.state == State.ENDED);
        if (known != null
                && decided
                && (producer.equals(known.previous) || producer.raised().equals(known.producer))) {
            checkRepeatedEnd(known, commit);
            return known.producer;
        }
        Transaction transaction = owned(id, producer);
        if (transaction.state == State.ENDING) throw new Refusal(PRODUCER_FENCED);
        if (commit && transaction.state != State.OPEN) throw new Refusal(INVALID_TXN_STATE);
        raiseEpoch(transaction, producer);
        decide(transaction, commit, producer.raised());
        return transaction.producer;
    }

    /** Aborts the id's open transaction, if it has one, as its time limit would. */
    public void timeOut(String id) {
        Transaction transaction = require(id);
        if (transaction.state == State.OPEN) fence(transaction);
    }

    /** Forgets an id, as a week without use would. An open transaction is aborted first. */
    public void expire(String id) {
        timeOut(id);
        transactions.remove(id);
    }

    /** Sets an id's epoch, so that a test of its overflow need not run 32,766 transactions. */
    public void setEpoch(String id, short epoch) {
        Transaction transaction = require(id);
        transaction.producer = new ProducerIdentity(transaction.producer.id(), epoch);
    }

    private void takeOver(Transaction transaction, ProducerIdentity caller) {
        boolean isNew = caller.equals(ProducerIdentity.NONE);
        boolean repeated = !isNew && caller.equals(transaction.previous);
        if (!isNew && !repeated && caller.id() != transaction.producer.id()) throw new Refusal(PRODUCER_FENCED);
        if (!transaction.isIdle()) {
            if (transaction.state == State.OPEN) fence(transaction);
            throw new Refusal(CONCURRENT_TRANSACTIONS);
        }
        if (!repeated) {
            if (!isNew && !caller.equals(transaction.producer)) throw new Refusal(PRODUCER_FENCED);
            raiseEpoch(transaction, caller);
        }
        transaction.state = State.EMPTY;
    }

    /** Aborts without the producer's request. Under version 2 that looks to the producer like an abort of its own. */
    private void fence(Transaction transaction) {
        ProducerIdentity fenced = transaction.producer;
        raiseEpoch(transaction, cluster.transactionVersion(true) >= 2 ? fenced : ProducerIdentity.NONE);
        decide(transaction, false, fenced.raised());
    }

    private void raiseEpoch(Transaction transaction, ProducerIdentity askedBy) {
        transaction.previous = askedBy;
        transaction.producer = transaction.producer.isExhausted() ? newProducer() : transaction.producer.raised();
    }

    private static void checkRepeatedEnd(Transaction transaction, boolean commit) {
        if (transaction.state == State.EMPTY || transaction.committed != commit) throw new Refusal(INVALID_TXN_STATE);
        if (transaction.state == State.ENDING) throw new Refusal(CONCURRENT_TRANSACTIONS);
    }

    private void decide(Transaction transaction, boolean commit, ProducerIdentity inMarkers) {
        transaction.state = State.ENDING;
        transaction.committed = commit;
        transaction.lastUsedNanos = scheduler.nowNanos();
        transaction.timeout.cancel();
        scheduler.after(cluster.options().markerDelay, () -> writeMarkers(transaction, inMarkers));
    }

    private void writeMarkers(Transaction transaction, ProducerIdentity producer) {
        List<Partition> partitions = List.copyOf(transaction.partitions);
        List<MarkerWrite> writes = partitions.stream()
                .map(partition -> new MarkerWrite(partition, producer, transaction.committed))
                .toList();
        transaction.groups.forEach(group -> groupOffsets.settle(group, producer.id(), transaction.committed));
        DelayedOperation.until(scheduler, partitions, Long.MAX_VALUE, () -> proceedWithAll(writes), () -> {
            transaction.partitions.clear();
            transaction.groups.clear();
            transaction.state = State.ENDED;
        });
    }

    private boolean proceedWithAll(List<MarkerWrite> writes) {
        boolean done = true;
        for (MarkerWrite write : writes) done &= write.proceed(scheduler.wallClockMillis());
        return done;
    }

    private Transaction open(String id, ProducerIdentity producer) {
        Transaction transaction = current(id, producer);
        transaction.state = State.OPEN;
        transaction.timeout.ensure(transaction.timeLimit);
        return transaction;
    }

    private Transaction current(String id, ProducerIdentity producer) {
        Transaction transaction = owned(id, producer);
        if (transaction.state == State.ENDING) throw new Refusal(CONCURRENT_TRANSACTIONS);
        return transaction;
    }

    private Transaction owned(String id, ProducerIdentity producer) {
        Transaction transaction = find(id);
        if (transaction == null || transaction.producer.id() != producer.id()) {
            throw new Refusal(INVALID_PRODUCER_ID_MAPPING);
        }
        if (transaction.producer.epoch() != producer.epoch()) throw new Refusal(PRODUCER_FENCED);
        return transaction;
    }

    private long sizeBytes() {
        return transactions.entrySet().stream()
                .mapToLong(known -> CoordinatorMemory.sizeOfOwner(known.getKey())
                        + known.getValue().sizeBytes())
                .sum();
    }

    private Transaction require(String id) {
        Transaction transaction = find(id);
        if (transaction == null) throw new Refusal(TRANSACTIONAL_ID_NOT_FOUND, "There is no transactional id " + id);
        return transaction;
    }

    private @Nullable Transaction find(String id) {
        return transactions.computeIfPresent(id, (key, known) -> {
            boolean expired = known.isIdle() && scheduler.nowNanos() - known.lastUsedNanos >= ID_EXPIRY_NANOS;
            return expired ? null : known;
        });
    }

    /** Is told a transaction's outcome for each group whose offsets it holds. */
    public interface GroupOffsets {
        void settle(String group, long producerId, boolean committed);
    }
}
