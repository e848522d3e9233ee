package io.sluice.differential;

import static io.sluice.differential.Finding.Kind.DUPLICATED;
import static io.sluice.differential.Finding.Kind.FAILED_LATER;
import static io.sluice.differential.Finding.Kind.MORE_REQUESTS;
import static io.sluice.differential.Finding.Kind.NOT_DELIVERED;
import static io.sluice.differential.Finding.Kind.OTHER_CONTENTS;
import static io.sluice.differential.Finding.Kind.OTHER_PARTITION;
import static io.sluice.differential.Finding.Kind.REORDERED;
import static io.sluice.differential.Finding.Kind.RETURNED_EARLY;
import static io.sluice.differential.Finding.Kind.RETURNED_LATE;
import static io.sluice.differential.Finding.Kind.SLOWER;
import static io.sluice.differential.Finding.Kind.STUCK;
import static io.sluice.differential.Finding.Kind.UNTRUE_OUTCOME;
import static io.sluice.differential.Finding.Kind.WRONG_CLUSTER;

import io.sluice.broker.Api;
import io.sluice.differential.StoryResult.RecordResult;
import io.sluice.differential.StoryResult.RoundResult;
import io.sluice.differential.TestCluster.Stored;
import io.sluice.kafka.SluiceProducer;
import io.sluice.producer.Delivery;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.clients.producer.RoundRobinPartitioner;

/** The rules by which Sluice's result is held against Apache's. */
final class Comparison {
    /** What "several times" means, for time and for requests. */
    private static final int FACTOR = 3;

    private static final int SLACK_MILLIS = 400;
    private static final int SLACK_REQUESTS = 20;

    private final Story story;
    private final StoryResult apache;
    private final StoryResult sluice;
    private final Set<Integer> overtakenInApache;
    private final Set<Integer> overtakenInSluice;
    private final List<Finding> findings = new ArrayList<>();
    private final Set<String> topicsSentTo = new HashSet<>();
    private int roundNumber;
    private boolean disturbedSoFar;

    private Comparison(Story story, StoryResult apache, StoryResult sluice) {
        this.story = story;
        this.apache = apache;
        this.sluice = sluice;
        overtakenInApache = overtaken(apache);
        overtakenInSluice = overtaken(sluice);
    }

    static List<Finding> of(Story story, StoryResult apache, StoryResult sluice) {
        if (sluice.stuckAt != null && (apache.stuckAt == null || sluice.finishedRounds() < apache.finishedRounds())) {
            return List.of(new Finding(STUCK, sluice.stuckAt));
        }
        Comparison comparison = new Comparison(story, apache, sluice);
        int begunByBoth = Math.min(apache.rounds.size(), sluice.rounds.size());
        for (int index = 0; index < begunByBoth; index++) comparison.compareRound(index);
        if (!sluice.requestsToForeignCluster.isEmpty()) {
            comparison.findings.add(new Finding(WRONG_CLUSTER, "it was sent " + sluice.requestsToForeignCluster));
        }
        return comparison.findings;
    }

    private void compareRound(int index) {
        Round round = story.rounds.get(index);
        RoundResult theirs = apache.rounds.get(index);
        RoundResult ours = sluice.rounds.get(index);
        roundNumber = index + 1;
        disturbedSoFar |= !round.faults.isEmpty() || !round.changes.isEmpty() || theirs.delivered() < round.burst.count;

        if (!story.isTransactional() || theirs.committedWhole()) compareDelivery(round, ours);
        compareCopies(theirs, ours);
        compareSendCalls(ours);
        checkOutcomes(ours);
        // To give up is quicker and cheaper than to deliver, so costs are comparable only where neither did.
        if (theirs.delivered() == round.burst.count && ours.delivered() == round.burst.count) {
            compareCosts(round, theirs, ours);
        }
    }

    private void compareDelivery(Round round, RoundResult ours) {
        report(
                NOT_DELIVERED,
                ours,
                record -> twin(record).isDelivered() && !record.isDelivered(),
                record -> String.valueOf(
                        record.failure() != null
                                ? record.failure()
                                : ours.thrown != null ? ours.thrown : "acknowledged"));
        Predicate<RecordResult> inBoth =
                record -> record.isDelivered() && twin(record).isDelivered();
        report(
                OTHER_PARTITION,
                ours,
                inBoth.and(record -> isPlacedByRule(record, round)
                        && copy(record).partition() != copy(twin(record)).partition()
                        && !followsTheTrueCount(record, ours)),
                record -> copy(record) + ", but Apache's is " + copy(twin(record)));
        report(
                OTHER_CONTENTS,
                ours,
                inBoth.and(record -> !hasSameContents(record)),
                record -> copy(record) + ", but Apache's is " + copy(twin(record)));
    }

    private boolean isPlacedByRule(RecordResult record, Round round) {
        if (record.namesPartition) return true;
        if (!round.partitionCountsKnown) return false;
        String partitioner = story.settings.get("partitioner.class");
        if (partitioner != null) return !partitioner.equals(RoundRobinPartitioner.class.getName());
        return record.hasKey && !"true".equals(story.settings.get("partitioner.ignore.keys"));
    }

    /** Where the two differ and this holds, it is Apache's producer that has an old number of partitions. */
    private static boolean followsTheTrueCount(RecordResult record, RoundResult round) {
        Integer count = round.partitionCounts.get(record.topic);
        return count != null
                && !record.namesPartition
                && record.rule.applyAsInt(count) == copy(record).partition();
    }

    private boolean hasSameContents(RecordResult record) {
        Stored ours = copy(record);
        Stored theirs = copy(twin(record));
        boolean timestampKept = record.timestamp != null && record.timestamp == theirs.timestamp();
        return ours.topic().equals(theirs.topic())
                && ours.contents() == theirs.contents()
                && (!timestampKept || ours.timestamp() == theirs.timestamp());
    }

    /** Without idempotence, luck decides which records a fault makes either producer repeat or reorder. */
    private void compareCopies(RoundResult theirs, RoundResult ours) {
        boolean mayRepeat = disturbedSoFar && !story.isIdempotent() && story.number("retries", 1) > 0;
        boolean mayReorder = disturbedSoFar
                && !story.isIdempotent()
                && (story.number("max.in.flight.requests.per.connection", 5) > 1
                        || story.acks().equals("0"));
        if (!mayRepeat && theirs.records.stream().allMatch(record -> record.copies.size() < 2)) {
            report(DUPLICATED, ours, record -> record.copies.size() > 1, record -> record.copies.toString());
        }
        if (!mayReorder && theirs.records.stream().noneMatch(record -> overtakenInApache.contains(record.id))) {
            report(
                    REORDERED,
                    ours,
                    record -> overtakenInSluice.contains(record.id)
                            && twin(record).isDelivered(),
                    record -> copy(record) + " follows a record that was sent later");
        }
    }

    /**
     * Frameworks rely on {@code send} waiting for its topic, and on the future having failed when it returns. Times are
     * compared for each topic's first record alone, as later ones also wait for buffers that fill differently.
     */
    private void compareSendCalls(RoundResult ours) {
        Set<RecordResult> firsts = new HashSet<>();
        for (RecordResult record : ours.records) {
            if (topicsSentTo.add(record.topic) && record.accepted && twin(record).accepted) firsts.add(record);
        }
        Function<RecordResult, String> times =
                record -> "send took " + record.sendMillis + " ms against " + twin(record).sendMillis;
        report(
                RETURNED_EARLY,
                ours,
                record -> firsts.contains(record)
                        && isFarLonger(twin(record).sendMillis, record.sendMillis)
                        && !wasSimplyQuicker(record),
                times);
        report(
                RETURNED_LATE,
                ours,
                record -> firsts.contains(record) && isFarLonger(record.sendMillis, twin(record).sendMillis),
                times);
        report(
                FAILED_LATER,
                ours,
                record -> twin(record).failedInSend
                        && record.accepted
                        && !record.failedInSend
                        && record.failure() != null,
                record -> record.failure() + " after send had returned; Apache's send failed it with "
                        + twin(record).failure());
    }

    /** A record that was written while Apache's {@code send} still waited had its metadata, and nothing to wait for. */
    private boolean wasSimplyQuicker(RecordResult record) {
        return record.isDelivered() && record.outcomeMillis < twin(record).sendMillis / 2;
    }

    /** These need no second opinion: the logs show whether Sluice told the truth. */
    private void checkOutcomes(RoundResult ours) {
        boolean visible = !story.isTransactional() || ours.committed;
        report(
                UNTRUE_OUTCOME,
                ours,
                record -> visible && record.isAcknowledged() && !story.acks().equals("0") && !isWhereReported(record),
                record -> "acknowledged as " + record.outcome.join() + ", but the logs have " + record.copies);
        report(
                UNTRUE_OUTCOME,
                ours,
                record -> !record.copies.isEmpty() && (ours.aborted || isCalledUnwritten(record)),
                record -> (ours.aborted ? "aborted" : "NOT_WRITTEN") + ", but the logs have " + record.copies);
    }

    private static boolean isWhereReported(RecordResult record) {
        RecordMetadata reported = record.outcome.join();
        return record.copies.stream()
                .anyMatch(copy -> copy.partition() == reported.partition()
                        && (!reported.hasOffset() || copy.offset() == reported.offset()));
    }

    private static boolean isCalledUnwritten(RecordResult record) {
        Throwable failure = record.failure();
        return failure != null && SluiceProducer.deliveryOf(failure).equals(Optional.of(Delivery.NOT_WRITTEN));
    }

    private void compareCosts(Round round, RoundResult theirs, RoundResult ours) {
        // Among several faults one can cut another short, so what they took from Apache's producer is then not known.
        long unluckyMillis = Math.max(0, ours.struckMillis - (round.faults.size() == 1 ? theirs.struckMillis : 0));
        // A send that blocks puts off the faults that start at later records, so the whole round must be longer too.
        if (isFarLonger(ours.recoveryMillis - unluckyMillis, theirs.recoveryMillis)
                && ours.totalMillis > theirs.totalMillis) {
            add(SLOWER, ours.recoveryMillis + " ms against " + theirs.recoveryMillis);
        }
        ours.requests.forEach((api, count) -> {
            long theirCount = theirs.requests.getOrDefault(api, 0L);
            // Under version 2 of the transaction protocol, it is Produce that adds a partition.
            if (api == Api.ADD_PARTITIONS_TO_TXN && theirCount == 0) {
                theirCount = theirs.requests.getOrDefault(Api.PRODUCE, 0L);
            }
            if (count > FACTOR * theirCount + SLACK_REQUESTS) {
                add(MORE_REQUESTS, count + " " + api + " against " + theirCount);
            }
        });
    }

    private boolean isFarLonger(long millis, long otherMillis) {
        // A fault can end just after one producer has begun a pause, and just before the other ends one.
        return millis > FACTOR * otherMillis + SLACK_MILLIS + (disturbedSoFar ? story.longestBackoffMillis() : 0);
    }

    /** The acknowledged records whose first copy follows that of a record sent later. */
    private static Set<Integer> overtaken(StoryResult result) {
        Set<Integer> overtaken = new HashSet<>();
        Map<String, Integer> latest = new HashMap<>();
        for (Stored copy : result.logs) {
            RecordResult record = result.records.get(copy.id());
            if (!record.isAcknowledged() || !copy.equals(copy(record))) continue;
            if (latest.merge(copy.topic() + "-" + copy.partition(), copy.id(), Math::max) > copy.id()) {
                overtaken.add(copy.id());
            }
        }
        return overtaken;
    }

    private RecordResult twin(RecordResult record) {
        return apache.records.get(record.id);
    }

    private static Stored copy(RecordResult record) {
        return record.copies.get(0);
    }

    private void report(
            Finding.Kind kind,
            RoundResult round,
            Predicate<RecordResult> isWrong,
            Function<RecordResult, String> explain) {
        List<RecordResult> wrong = round.records.stream().filter(isWrong).toList();
        if (wrong.isEmpty()) return;
        add(kind, "%d records, first %d: %s".formatted(wrong.size(), wrong.get(0).id, explain.apply(wrong.get(0))));
    }

    private void add(Finding.Kind kind, String detail) {
        findings.add(new Finding(kind, "round " + roundNumber + ", " + detail));
    }
}
