package io.sluice.producer.simulation;

import static io.sluice.producer.simulation.Dice.MILLISECOND;

import io.sluice.producer.Delivery;
import io.sluice.producer.simulation.SentRecord.Copy;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Holds what the application was told against what the brokers did. The numbers are those of docs/delivery.md. */
final class Promises {
    /** Less than a future and its callback take, so that the bound on memory is checked without the producer's sums. */
    private static final int LEAST_BOOKKEEPING_BYTES = 32;

    /** How long the producer may take to notice that memory is back. */
    private static final long RETRY_NANOS = 100 * MILLISECOND;

    /** One producer's records for one partition. */
    private record Lane(int instance, String topic, int partition) {
        static Lane of(SentRecord sent, int partition) {
            return new Lane(sent.instance, sent.topic.name(), partition);
        }
    }

    private final World world;
    private final Scenario scenario;
    private final BrokerLogs logs;
    private final History history;

    Promises(World world, History history) {
        this.world = world;
        this.scenario = world.scenario;
        this.logs = world.logs;
        this.history = history;
    }

    void check() {
        for (SentRecord sent : history.records) {
            oneOutcomeInTime(sent);
            acknowledgedMeansInTheLogOnce(sent);
            notWrittenMeansNeverAppended(sent);
        }
        callbacksRanInOrder(false);
        callbacksRanInOrder(true);
        history.writers().forEach(SimulatedWriter::checkAllCounted);
        logsAreInOrder();
        memoryStayedWithinTheBuffer();
        if (scenario.gapless) nothingFollowedAFailure();
    }

    private void oneOutcomeInTime(SentRecord sent) {
        require(sent.callbacks == 1, "Promise 1: not exactly one callback", sent);
        require(sent.future.isDone(), "Promise 1: the future never completed", sent);
        require(
                sent.future.isCompletedExceptionally() == (sent.failure != null),
                "Promise 1: the future and the callback disagree",
                sent);
        long dueNanos = sent.sentNanos + sent.topic.deliveryTimeoutMillis() * MILLISECOND;
        if (world.heap.hasRunOut()) dueNanos = Math.max(dueNanos, world.heap.lastFailureNanos() + RETRY_NANOS);
        require(sent.decidedNanos <= dueNanos, "Promise 1: the outcome came after delivery.timeout.ms", sent);
    }

    private void acknowledgedMeansInTheLogOnce(SentRecord sent) {
        List<Copy> kept = sent.keptCopies();
        if (kept.size() > 1) {
            require(!isSequenced(sent), "Promise 2: written twice", sent);
            world.note("log: a duplicate, where that is allowed");
        }
        if (!sent.isAcknowledged()) return;
        if (scenario.acks.equals("0")) {
            require(sent.metadata.offset() == -1, "Promise 2: an offset under acks=0", sent);
            return;
        }
        // A broker that says only "I have it already" gives no offset.
        boolean offsetUnknown = sent.metadata.offset() == -1
                && sent.attempts().stream().anyMatch(attempt -> attempt.answer == ErrorCode.DUPLICATE_SEQUENCE_NUMBER);
        boolean found = false;
        for (Copy copy : scenario.acks.equals("all") ? kept : sent.copies) {
            found |= copy.partition().index() == sent.metadata.partition()
                    && (offsetUnknown || copy.offset() == sent.metadata.offset());
        }
        require(found, "Promise 2: not in the log at the offset reported", sent);
    }

    private void notWrittenMeansNeverAppended(SentRecord sent) {
        if (sent.failedAs(Delivery.NOT_WRITTEN)) {
            for (Copy copy : sent.copies) {
                require(copy.partition().isDeleted(), "Promise 3: NOT_WRITTEN, yet appended", sent);
            }
        } else if (sent.failure != null) {
            world.note(
                    sent.keptCopies().isEmpty()
                            ? "doubt: the record was not written"
                            : "doubt: the record was written");
        }
    }

    /** A writer's listener has an order of its own. */
    private void callbacksRanInOrder(boolean viaWriter) {
        Map<Lane, SentRecord> latest = new HashMap<>();
        for (SentRecord sent : history.records) {
            if (!sent.accepted || sent.viaWriter != viaWriter || sent.metadata.partition() < 0) continue;
            SentRecord before = latest.put(Lane.of(sent, sent.metadata.partition()), sent);
            require(
                    before == null || before.callbackPosition < sent.callbackPosition,
                    "Promise 1: a callback overtook an earlier record's",
                    sent);
        }
    }

    /** Without idempotence, only acknowledged offsets are in order, and only with one request in flight. */
    private void logsAreInOrder() {
        boolean oneAtATime = scenario.maxInFlight == 1 && scenario.acks.equals("all");
        Map<Lane, Long> latest = new HashMap<>();
        for (SentRecord sent : history.records) {
            if (isSequenced(sent)) {
                for (Copy copy : sent.keptCopies()) {
                    follows(latest, sent, copy.partition().index(), copy.offset());
                }
            } else if (oneAtATime && sent.isAcknowledged() && logs.keptProducerState(sent.topic)) {
                follows(latest, sent, sent.metadata.partition(), sent.metadata.offset());
            }
        }
    }

    private static void follows(Map<Lane, Long> latest, SentRecord sent, int partition, long offset) {
        Long before = latest.put(Lane.of(sent, partition), offset);
        require(before == null || before < offset, "Promise 2: written before an earlier record", sent);
    }

    private void memoryStayedWithinTheBuffer() {
        if (scenario.transactional) return; // several producers, each with a buffer
        TreeMap<Long, Integer> changes = new TreeMap<>();
        for (SentRecord sent : history.records) {
            if (!sent.accepted) continue;
            int payloadBytes = sent.topic.codec().equals("none") ? sent.value.length : 0;
            int bookkeepingBytes = sent.viaWriter ? Long.BYTES : LEAST_BOOKKEEPING_BYTES;
            changes.merge(sent.sentNanos, payloadBytes + bookkeepingBytes, Integer::sum);
            changes.merge(sent.decidedNanos, -payloadBytes, Integer::sum);
            changes.merge(sent.calledBackNanos, -bookkeepingBytes, Integer::sum);
        }
        // Debts are held beside the buffer, up to its size and one record.
        boolean owed = world.events.contains(SimulatedProducer.ON_CREDIT);
        int limitBytes = owed ? 2 * scenario.bufferBytes + Scenario.MAX_REQUEST_BYTES : scenario.bufferBytes;
        int heldBytes = 0;
        for (int change : changes.values()) {
            heldBytes += change;
            if (heldBytes > limitBytes) throw new AssertionError("Promise 5: held " + heldBytes + " bytes");
        }
    }

    /** Until the application resumes, a record after a failed one can only share its doubt, by sharing its batch. */
    private void nothingFollowedAFailure() {
        Map<Lane, SentRecord> firstFailure = new HashMap<>();
        for (SentRecord sent : history.records) {
            for (int partition : new int[] {-1, sent.metadata.partition()}) {
                SentRecord failed = firstFailure.get(Lane.of(sent, partition));
                if (failed == null || failed.resumesBefore != sent.resumesBefore) continue;
                boolean leavesGap =
                        !sent.keptCopies().isEmpty() && failed.keptCopies().isEmpty();
                require(
                        !sent.isAcknowledged() && !leavesGap,
                        "Gapless: written after " + failed.number + " failed",
                        sent);
            }
            if (sent.failure != null && !sent.handedBack) {
                firstFailure.merge(
                        Lane.of(sent, sent.metadata.partition()),
                        sent,
                        (first, next) -> first.resumesBefore == next.resumesBefore ? first : next);
            }
        }
    }

    private boolean isSequenced(SentRecord sent) {
        return scenario.idempotent && logs.keptProducerState(sent.topic);
    }

    static void require(boolean holds, String otherwise, Object subject) {
        if (!holds) throw new AssertionError(otherwise + ": " + subject);
    }
}
