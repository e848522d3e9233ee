package io.sluice.broker.internal.transaction;

import io.sluice.broker.internal.base.Alarm;
import io.sluice.broker.internal.base.Scheduler;
import io.sluice.broker.internal.cluster.CoordinatorMemory;
import io.sluice.broker.internal.cluster.Partition;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.Consumer;

/** What the coordinator knows about one transactional id. */
final class Transaction {
    enum State {
        EMPTY,
        OPEN,
        /** Decided; the markers are being written. */
        ENDING,
        ENDED
    }

    final Set<Partition> partitions = new LinkedHashSet<>();
    final Set<String> groups = new LinkedHashSet<>();
    final Alarm timeout;

    State state = State.EMPTY;

    /** The decision, once there is one. */
    boolean committed;

    ProducerIdentity producer;

    /** The id and epoch before the producer's own last request raised the epoch, so that a retry of it is not fenced. */
    ProducerIdentity previous = ProducerIdentity.NONE;

    Duration timeLimit = Duration.ZERO;
    long lastUsedNanos;

    Transaction(ProducerIdentity producer, Scheduler scheduler, Consumer<Transaction> onTimeout) {
        this.producer = producer;
        this.timeout = new Alarm(scheduler, () -> onTimeout.accept(this));
    }

    boolean isIdle() {
        return state == State.EMPTY || state == State.ENDED;
    }

    /** The heap that its partitions and groups take. */
    long sizeBytes() {
        return (long) CoordinatorMemory.BYTES_PER_ENTRY * partitions.size()
                + groups.stream().mapToLong(CoordinatorMemory::sizeOfEntry).sum();
    }
}
