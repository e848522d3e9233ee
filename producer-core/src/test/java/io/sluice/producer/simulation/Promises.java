package io.sluice.producer.simulation;

import static io.sluice.producer.simulation.Dice.MILLISECOND;

import io.sluice.producer.Delivery;
import io.sluice.producer.Reason;
import io.sluice.producer.simulation.Sent.Copy;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Holds what the application was told against what the brokers did. The numbers are those of docs/delivery.md. */
final class Promises {
    /** Less than a future and its callback take, so that the bound on memory is checked without the producer's sums. */
    private static final int LEAST_BOOKKEEPING_BYTES = 32;

    private record PartitionState(int instance, String topic, int partition) {
        static PartitionState of(Sent sent, int partition) {
            return new PartitionState(sent.instance, sent.topic.name(), partition);
        }
    }

    private final World world;
    private final Scenario scenario;
    private final Logs logs;
    private final History history;

    Promises(World world, Logs logs, History history) {
        this.world = world;
        this.scenario = world.scenario;
        this.logs = logs;
        this.history = history;
    }

    void check() {
        if (!history.complaints.isEmpty()) throw new AssertionError(history.complaints.get(0));
        for (Sent sent : history.records) {
            oneOutcomeInTime(sent);
            acknowledgedMeansInTheLogOnce(sent);
            notWrittenMeansNeverAppended(sent);
            failedOnlyWithCause(sent);
        }
        callbacksRanInOrder();
        logsAreInOrder();
        memoryStayedWithinTheBuffer();
        if (scenario.gapless) nothingFollowedAFailure();
    }

    private void oneOutcomeInTime(Sent sent) {
        require(sent.callbacks == 1, "Promise 1: not exactly one callback", sent);
        require(sent.future.isDone(), "Promise 1: the future never completed", sent);
        require(
                sent.future.isCompletedExceptionally() == (sent.failure != null),
                "Promise 1: the future and the callback disagree",
                sent);
        require(
                sent.decidedNanos - sent.sentNanos <= sent.topic.deliveryTimeoutMillis() * MILLISECOND,
                "Promise 1: the outcome came after delivery.timeout.ms",
                sent);
    }

    private void acknowledgedMeansInTheLogOnce(Sent sent) {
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
        boolean found = false;
        for (Copy copy : scenario.acks.equals("all") ? kept : sent.copies) {
            found |= copy.partition().index() == sent.metadata.partition() && copy.offset() == sent.metadata.offset();
        }
        require(found, "Promise 2: not in the log at the offset reported", sent);
    }

    private void notWrittenMeansNeverAppended(Sent sent) {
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

    private void failedOnlyWithCause(Sent sent) {
        if (sent.failure == null) return;
        Reason reason = sent.failure.reason();
        require(!sent.mustSucceed || reason == Reason.TRANSACTION_ABORTED, "Promise 6: failed for no cause", sent);
        // A batch in doubt cannot be taken apart, so there a bad record does take its batch-mates with it.
        boolean blamed =
                (reason == Reason.INVALID_RECORD || reason == Reason.TOO_LARGE) && sent.failedAs(Delivery.NOT_WRITTEN);
        require(!blamed || sent.isBad || scenario.transactional, "Promise 6: failed for a batch-mate's fault", sent);
    }

    private void callbacksRanInOrder() {
        Map<PartitionState, Sent> latest = new HashMap<>();
        for (Sent sent : history.records) {
            if (!sent.accepted || sent.metadata.partition() < 0) continue;
            Sent before = latest.put(PartitionState.of(sent, sent.metadata.partition()), sent);
            require(
                    before == null || before.callbackPosition < sent.callbackPosition,
                    "Promise 1: a callback overtook an earlier record's",
                    sent);
        }
    }

    /** Without idempotence, only acknowledged offsets are in order, and only with one request in flight. */
    private void logsAreInOrder() {
        boolean oneAtATime = scenario.maxInFlight == 1 && scenario.acks.equals("all");
        Map<PartitionState, Long> latest = new HashMap<>();
        for (Sent sent : history.records) {
            if (isSequenced(sent)) {
                for (Copy copy : sent.keptCopies()) {
                    follows(latest, sent, copy.partition().index(), copy.offset());
                }
            } else if (oneAtATime && sent.isAcknowledged() && logs.keptProducerState(sent.topic)) {
                follows(latest, sent, sent.metadata.partition(), sent.metadata.offset());
            }
        }
    }

    private static void follows(Map<PartitionState, Long> latest, Sent sent, int partition, long offset) {
        Long before = latest.put(PartitionState.of(sent, partition), offset);
        require(before == null || before < offset, "Promise 2: written before an earlier record", sent);
    }

    private void memoryStayedWithinTheBuffer() {
        if (scenario.transactional) return; // several producers, each with a buffer
        TreeMap<Long, Integer> changes = new TreeMap<>();
        for (Sent sent : history.records) {
            if (!sent.accepted) continue;
            int payloadBytes = sent.topic.codec().equals("none") ? sent.value.length : 0;
            changes.merge(sent.sentNanos, payloadBytes + LEAST_BOOKKEEPING_BYTES, Integer::sum);
            changes.merge(sent.decidedNanos, -payloadBytes, Integer::sum);
            changes.merge(sent.calledBackNanos, -LEAST_BOOKKEEPING_BYTES, Integer::sum);
        }
        int heldBytes = 0;
        for (int change : changes.values()) {
            heldBytes += change;
            if (heldBytes > scenario.bufferBytes) throw new AssertionError("Promise 5: held " + heldBytes + " bytes");
        }
    }

    /** Until the application resumes, a record after a failed one can only share its doubt, by sharing its batch. */
    private void nothingFollowedAFailure() {
        Map<PartitionState, Sent> firstFailure = new HashMap<>();
        for (Sent sent : history.records) {
            for (int partition : new int[] {-1, sent.metadata.partition()}) {
                Sent failed = firstFailure.get(PartitionState.of(sent, partition));
                if (failed == null || failed.resumesBefore != sent.resumesBefore) continue;
                boolean leavesGap =
                        !sent.keptCopies().isEmpty() && failed.keptCopies().isEmpty();
                require(
                        !sent.isAcknowledged() && !leavesGap,
                        "Gapless: written after " + failed.number + " failed",
                        sent);
            }
            if (sent.failure != null) {
                firstFailure.merge(
                        PartitionState.of(sent, sent.metadata.partition()),
                        sent,
                        (first, next) -> first.resumesBefore == next.resumesBefore ? first : next);
            }
        }
    }

    private boolean isSequenced(Sent sent) {
        return scenario.idempotent && logs.keptProducerState(sent.topic);
    }

    static void require(boolean holds, String otherwise, Object subject) {
        if (!holds) throw new AssertionError(otherwise + ": " + subject);
    }
}
