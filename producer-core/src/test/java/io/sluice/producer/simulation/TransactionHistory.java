package io.sluice.producer.simulation;

import io.sluice.broker.internal.cluster.Partition;
import io.sluice.broker.internal.group.Group;
import io.sluice.broker.internal.group.Offsets;
import java.util.ArrayList;
import java.util.List;

/** What the application was told of each transaction, to be held against what a {@code read_committed} reader sees. */
final class TransactionHistory {
    static final String GROUP = "readers";

    enum Outcome {
        /** Aborted, abandoned, or refused in a way that rules out a commit. */
        NOT_COMMITTED,
        COMMITTED,
        /** The producer said that it could not know. */
        UNKNOWN
    }

    /** One transaction. If it sends an offset, that is its number. */
    static final class Entry {
        final int number;
        final List<SentRecord> records = new ArrayList<>();
        final long beganNanos;
        final Wiretap wiretap;
        boolean sentOffset;
        boolean abortedByChoice;
        Outcome outcome = Outcome.NOT_COMMITTED;

        private Entry(int number, long beganNanos, Wiretap wiretap) {
            this.wiretap = wiretap;
            this.beganNanos = beganNanos;
            this.number = number;
        }

        @Override
        public String toString() {
            return "transaction " + number + ", " + outcome + ", " + records;
        }
    }

    private final World world;
    private final List<Entry> entries = new ArrayList<>();
    private final List<Long> offsetsSeen = new ArrayList<>();

    TransactionHistory(World world) {
        this.world = world;
    }

    Entry begin(Wiretap wiretap) {
        offsetsSeen.add(groupOffset());
        entries.add(new Entry(entries.size(), world.nanoTime(), wiretap));
        return entries.get(entries.size() - 1);
    }

    void checkAtomicity() {
        long lastOffset = groupOffset();
        offsetsSeen.add(lastOffset);
        for (Entry entry : entries) {
            if (wasOpenToALateRequest(entry)) {
                world.note("transaction: unchecked, as a late request could end it on Kafka 2.1");
                continue;
            }
            int visible = 0;
            for (SentRecord sent : entry.records) {
                for (SentRecord.Copy copy : sent.copies) visible += copy.committed() ? 1 : 0;
            }
            boolean committed =
                    entry.outcome == Outcome.COMMITTED || visible > 0 || offsetsSeen.contains((long) entry.number);
            if (committed) {
                Promises.require(entry.outcome != Outcome.NOT_COMMITTED, "Readers see an aborted transaction", entry);
                Promises.require(visible == entry.records.size(), "Readers see part of a transaction", entry);
                Promises.require(
                        entry.records.stream().allMatch(SentRecord::isAcknowledged),
                        "Committed with a failed record",
                        entry);
                Promises.require(!entry.sentOffset || lastOffset >= entry.number, "Its offset was lost", entry);
            } else if (entry.records.stream().anyMatch(sent -> !sent.copies.isEmpty())) {
                world.note("transaction: aborted with records in the log");
            }
            if (entry.outcome == Outcome.UNKNOWN) {
                world.note(committed ? "transaction: in doubt, and committed" : "transaction: in doubt, and aborted");
            }
        }
        for (int i = 1; i < offsetsSeen.size(); i++) {
            Promises.require(offsetsSeen.get(i - 1) <= offsetsSeen.get(i), "The group's offset went back", offsetsSeen);
        }
    }

    /**
     * Brokers before 2.5 have no safe way to raise an epoch, so an EndTxn that the producer gave up on can end the next
     * transaction. See "Limits" in docs/transactions.md.
     */
    private boolean wasOpenToALateRequest(Entry entry) {
        return world.scenario.release == Scenario.Release.KAFKA_2_1
                && entry.wiretap.firstLostEndTxnNanos <= entry.beganNanos
                && entry.beganNanos <= world.faultTimes.endNanos();
    }

    private long groupOffset() {
        Group group = world.brokers.groups().find(GROUP);
        Partition source =
                world.brokers.cluster().partition(world.scenario.topics.get(0).name(), 0);
        Offsets.Position position = group == null ? null : group.offsets().committed(source);
        return position == null ? -1 : position.offset();
    }
}
