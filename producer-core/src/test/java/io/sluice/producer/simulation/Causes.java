package io.sluice.producer.simulation;

import static io.sluice.producer.simulation.Dice.MILLISECOND;
import static io.sluice.producer.simulation.Promises.require;

import io.sluice.producer.ProducerFencedException;
import io.sluice.producer.Reason;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Checks that nothing fails or waits without cause. A failure's reason is only a claim: the cause has to be found on the
 * wire, in the faults or in what the application did.
 */
final class Causes {
    /** Room for the longest backoffs of a reconnection, of Metadata and of Produce, one after another, and a linger. */
    static final long RECOVERY_NANOS = 450 * MILLISECOND;

    /** More than the producer charges for a record that has a batch to itself. */
    private static final int MOST_BOOKKEEPING_BYTES = 800;

    private final World world;
    private final Scenario scenario;
    private final BrokerLogs logs;
    private final List<SentRecord> records;

    Causes(World world, History history) {
        this.world = world;
        this.scenario = world.scenario;
        this.logs = world.logs;
        this.records = history.records;
    }

    void check() {
        for (SentRecord sent : records) {
            neverStalled(sent);
            if (sent.failure == null) continue;
            require(
                    !sent.mustSucceed || sent.failure.reason() == Reason.TRANSACTION_ABORTED,
                    "Promise 6: failed where nothing went wrong",
                    sent);
            if (!hasOwnCause(sent) && !followsAnotherFailure(sent)) {
                throw new AssertionError("Failed without cause: " + sent + ", answered "
                        + sent.attempts().stream()
                                .map(attempt -> attempt.answer)
                                .toList());
            }
        }
    }

    /** While no fault is at work, a record waits only for the batches ahead of it. */
    private void neverStalled(SentRecord sent) {
        if (world.faultTimes.longestGapNanos(sent.sentNanos, sent.decidedNanos) <= RECOVERY_NANOS) return;
        Timeline busy = world.faultTimes.copy();
        for (Attempt attempt : sent.wiretap.attempts) {
            boolean progress = scenario.acks.equals("0")
                    || attempt.answer == ErrorCode.NONE
                    || BrokerErrors.blamesTheContents(attempt.answer);
            if (progress && attempt.topic.equals(sent.topic.name()) && attempt.partition == sent.metadata.partition()) {
                busy.add(attempt.sentNanos, attempt.sentNanos);
            }
        }
        long stalledNanos = busy.longestGapNanos(sent.sentNanos, sent.decidedNanos);
        require(stalledNanos <= RECOVERY_NANOS, "Waited " + stalledNanos / MILLISECOND + " ms without cause", sent);
    }

    private boolean hasOwnCause(SentRecord sent) {
        return switch (sent.failure.reason()) {
            case TIMED_OUT -> ranOutOfTime(sent);
            case RETRIES_EXHAUSTED -> ranOutOfRetries(sent);
            case BUFFER_FULL -> foundTheBufferFull(sent) || sent.failure.getCause() instanceof OutOfMemoryError;
            case TOO_LARGE -> sent.value.length > sent.topic.maxMessageBytes() || isOverTheRequestLimit(sent);
            case INVALID_RECORD -> sent.isBad || couldNotLeaveABadRecord(sent);
            case NOT_AUTHORIZED, REJECTED -> metAFinalError(sent);
            case UNKNOWN_PARTITION -> logs.wasDeleted(sent.topic);
            case DISCARDED -> world.events.contains(PlainApplication.DISCARDED);
            case CLOSED -> world.events.contains(SimulatedProducer.CLOSED_AT_ONCE);
            case TRANSACTION_ABORTED -> sent.transaction.abortedByChoice || coordinatorRefused(sent);
            case PRODUCER_FAILED -> ranOutOfMemory(sent) || coordinatorRefused(sent) || couldNotRenewTheEpoch(sent);
            default -> false;
        };
    }

    /** A transaction ends with its first failure, and so does a gapless partition. */
    private boolean followsAnotherFailure(SentRecord sent) {
        Reason reason = sent.failure.reason();
        if (scenario.transactional) {
            return (reason == Reason.TRANSACTION_ABORTED || reason == Reason.PRODUCER_FAILED || wasOutOfOrder(sent))
                    && records.stream().anyMatch(other -> spoilsTheTransactionOf(sent, other));
        }
        return scenario.gapless
                && reason == Reason.PARTITION_HALTED
                && (earlierInPartition(sent).anyMatch(other -> other.failure != null)
                        || followsAnUnassignedFailure(sent));
    }

    /** A call that ran out of memory may have been in the middle of refusing its record. A writer's "full" spoils nothing. */
    private boolean spoilsTheTransactionOf(SentRecord sent, SentRecord other) {
        return other.transaction == sent.transaction
                && other.failure != null
                && (other.handedBack ? other.failure.reason() == Reason.PRODUCER_FAILED : hasOwnCause(other));
    }

    /** Records that fail while they wait for metadata halt their whole topic. */
    private boolean followsAnUnassignedFailure(SentRecord sent) {
        return records.subList(0, sent.number).stream()
                .filter(other -> other.topic.equals(sent.topic) && other.accepted && other.failure != null)
                .anyMatch(other -> other.attempts().isEmpty() && other.failure.reason() != Reason.PARTITION_HALTED);
    }

    /** The time is that of the batch, which starts with its first record. */
    private boolean ranOutOfTime(SentRecord sent) {
        long latestStartNanos = sent.decidedNanos - sent.topic.deliveryTimeoutMillis() * MILLISECOND;
        return sent.sentNanos <= latestStartNanos
                || earlierInPartition(sent)
                        .anyMatch(first -> first.sentNanos <= latestStartNanos && first.decidedNanos >= sent.sentNanos);
    }

    private boolean ranOutOfRetries(SentRecord sent) {
        long failedAttempts = sent.attempts().stream()
                .filter(attempt -> !BrokerErrors.blamesTheContents(attempt.answer))
                .count();
        return failedAttempts > scenario.retries;
    }

    /** Stalled partitions may be refused once they hold half of the buffer. */
    private boolean foundTheBufferFull(SentRecord sent) {
        int heldBytes = records.subList(0, sent.number + 1).stream()
                .filter(other -> other.instance == sent.instance && (other.accepted || other == sent))
                .filter(other -> other.calledBackNanos >= sent.sentNanos)
                .mapToInt(other -> other.value.length + MOST_BOOKKEEPING_BYTES)
                .sum();
        return heldBytes > scenario.bufferBytes / 2;
    }

    private static boolean isOverTheRequestLimit(SentRecord sent) {
        return sent.value.length > Scenario.MAX_REQUEST_BYTES;
    }

    /** Only a batch that was never in doubt loses a bad record, and in a transaction none does. */
    private boolean couldNotLeaveABadRecord(SentRecord sent) {
        return (scenario.transactional || sent.wasInDoubt())
                && lastAttemptOf(sent, last -> last.records.stream().anyMatch(mate -> records.get(mate).isBad));
    }

    private boolean metAFinalError(SentRecord sent) {
        if (wasOutOfOrder(sent)) return couldNotBeRenumbered(sent) && numbersWereUseless(sent);
        return coordinatorRefused(sent)
                || lastAttemptOf(
                        sent,
                        last -> last.answer != null
                                && !BrokerErrors.RETRIABLE.contains(last.answer)
                                && !BrokerErrors.blamesTheContents(last.answer));
    }

    private static boolean wasOutOfOrder(SentRecord sent) {
        return lastAttemptOf(
                sent,
                last -> last.answer == ErrorCode.OUT_OF_ORDER_SEQUENCE_NUMBER
                        || last.answer == ErrorCode.DUPLICATE_SEQUENCE_NUMBER);
    }

    private boolean couldNotBeRenumbered(SentRecord sent) {
        return scenario.transactional || sent.wasInDoubt();
    }

    /** The broker lost or disputed our numbers, a failed record left a gap in them, or a whole has used them. */
    private boolean numbersWereUseless(SentRecord sent) {
        Attempt last = sent.attempts().get(sent.attempts().size() - 1);
        return !logs.keptProducerState(sent.topic)
                || world.events.contains(BatchFaults.CLASH)
                || world.storm.batchFaults.wasForgotten(last)
                || earlierInPartition(sent).anyMatch(other -> other.failure != null && other.wasSentUnder(last))
                || sent.attempts().stream().anyMatch(whole -> last.isPartOf(whole) && logs.holds(whole));
    }

    /** The producer was fenced, or its transaction was ended for it. */
    private boolean coordinatorRefused(SentRecord sent) {
        return scenario.transactional
                && sent.wiretap.coordinatorRefusalNanos.stream()
                        .anyMatch(nanos -> nanos >= sent.transaction.beganNanos && nanos <= sent.decidedNanos);
    }

    /** Brokers before 2.5 cannot tell a producer that renews its epoch from a rival. */
    private boolean couldNotRenewTheEpoch(SentRecord sent) {
        return scenario.release == Scenario.Release.KAFKA_2_1
                && sent.failure.getCause() instanceof ProducerFencedException;
    }

    private static boolean ranOutOfMemory(SentRecord sent) {
        return sent.handedBack
                || Stream.<Throwable>iterate(sent.failure, Objects::nonNull, Throwable::getCause)
                        .anyMatch(OutOfMemoryError.class::isInstance);
    }

    /** A record that failed before it had a partition counts for all of them. */
    private Stream<SentRecord> earlierInPartition(SentRecord sent) {
        int partition = sent.metadata.partition();
        return records.subList(0, sent.number).stream()
                .filter(other -> other.instance == sent.instance && other.topic.equals(sent.topic))
                .filter(other ->
                        partition < 0 || other.metadata.partition() < 0 || other.metadata.partition() == partition);
    }

    private static boolean lastAttemptOf(SentRecord sent, Predicate<Attempt> test) {
        List<Attempt> attempts = sent.attempts();
        return !attempts.isEmpty() && test.test(attempts.get(attempts.size() - 1));
    }
}
