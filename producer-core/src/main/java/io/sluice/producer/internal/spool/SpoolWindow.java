package io.sluice.producer.internal.spool;

import io.sluice.idempotence.internal.sequence.Numbering;
import io.sluice.idempotence.internal.sequence.PartitionSequencer;
import io.sluice.idempotence.internal.sequence.ProducerId;
import io.sluice.idempotence.internal.sequence.SequencingRules;
import io.sluice.idempotence.internal.sequence.SpoolPolicy;
import io.sluice.spool.internal.format.Entry.Cursor;
import io.sluice.spool.internal.format.Entry.Numbered;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A spooled partition's sequencer, and the {@link Cursor} from which the next process would rebuild it. No byte of a batch
 * may leave before a cursor with its numbers is stored, or a crash would have it sent again under others.
 */
final class SpoolWindow {
    final PartitionSequencer<SpooledBatch> sequencer;
    final SpoolPolicy<SpooledBatch> policy;
    UUID topicId;

    private final Consumer<SpooledBatch> onDelivered;

    /** The records before this position need nothing more. */
    private long settled;

    private Cursor latest;
    private Cursor stored;

    /**
     * Goes on from a stored cursor, all of whose runs are in doubt.
     *
     * @param mayBeStale whether the process that wrote it may have got further than it stored
     * @param onDelivered hears of each batch that Kafka has, in order
     */
    SpoolWindow(
            Cursor cursor,
            boolean mayBeStale,
            SequencingRules rules,
            SpoolPolicy<SpooledBatch> policy,
            Consumer<SpooledBatch> onDelivered) {
        this.onDelivered = onDelivered;
        this.sequencer = new PartitionSequencer<>(rules, new Numbering(), policy);
        this.policy = policy;
        topicId = cursor.topicId();
        settled = cursor.settled();
        latest = cursor;
        stored = cursor;
        policy.recover(cursor.mayHaveGap(), cursor.nextOffset(), mayBeStale);
        for (Numbered run : cursor.numbered()) {
            SpooledBatch batch = new SpooledBatch(end(), run.records());
            sequencer.adopt(batch, new ProducerId(run.producerId(), run.epoch()), run.sequence());
            if (run.isProbed()) {
                sequencer.markInDoubt(splitOffProbe(batch));
            }
        }
    }

    List<SpooledBatch> batches() {
        return sequencer.batches();
    }

    long settled() {
        return settled;
    }

    /** As far as the disk knows. */
    long storedSettled() {
        return stored.settled();
    }

    /** The position of the first record that is in no batch yet. */
    long end() {
        return batches().isEmpty()
                ? settled
                : batches().get(batches().size() - 1).end();
    }

    /** The oldest batch, if it has failed. Nothing is sent past it until its records are in the dead-letter file. */
    @Nullable
    SpooledBatch failedHead() {
        return batches().isEmpty() || !batches().get(0).isSettled()
                ? null
                : batches().get(0);
    }

    /** Moves past the oldest batches, as far as each is in Kafka, in the dead-letter file or lost. */
    void removeSettled() {
        while (!batches().isEmpty()
                && batches().get(0).isSettled()
                && batches().get(0).rejections.isEmpty()) {
            SpooledBatch oldest = batches().get(0);
            oldest.unload();
            settled = oldest.end();
            if (oldest.isAcknowledged()) onDelivered.accept(oldest);
            if (!sequencer.removeOldest(1) && !oldest.isAcknowledged()) {
                policy.onGap();
            }
        }
        SpooledBatch oldest = batches().isEmpty() ? null : batches().get(0);
        if (oldest != null && !oldest.isSettled() && oldest.inheritsDoubt() && oldest.recordCount() > 1) {
            splitOffProbe(oldest); // the former probe was refused, so the next record takes its place
        }
        if (!sequencer.anyInDoubt()) {
            policy.onNoDoubt();
        }
    }

    /** Replaces a batch with parts of its records, which keep their sequence numbers. */
    void replace(SpooledBatch batch, List<SpooledBatch> parts) {
        batch.unload();
        sequencer.replace(batch, parts);
    }

    /** Replaces a batch in doubt with its first record, which is returned, and the rest. */
    SpooledBatch splitOffProbe(SpooledBatch batch) {
        SpooledBatch probe = batch.part(0, 1);
        replace(batch, batch.recordCount() == 1 ? List.of(probe) : List.of(probe, batch.part(1, batch.recordCount())));
        return probe;
    }

    /** The cursor as of the last {@link #updateCursor}. */
    Cursor cursor() {
        return latest;
    }

    /**
     * Returns whether the cursor has changed, and so must be stored. The topic's id goes with the next other change, or a
     * start on a backlog would write a cursor for every partition at once.
     */
    boolean updateCursor() {
        Cursor former = latest;
        List<Numbered> runs = runs();
        if (settled == former.settled()
                && policy.mayHaveGap() == former.mayHaveGap()
                && runs.equals(former.numbered())) {
            return false;
        }
        latest = new Cursor(former.key(), settled, policy.nextOffset(), topicId, policy.mayHaveGap(), runs);
        return true;
    }

    void onStored(Cursor cursor) {
        stored = cursor;
    }

    boolean isAllStored() {
        return stored.equals(latest);
    }

    /** Whether the stored cursor would have the next process treat this batch as we are about to. */
    boolean isStored(SpooledBatch batch) {
        long position = stored.settled();
        for (Numbered run : stored.numbered()) {
            if (position == batch.first) {
                return run.equals(runFrom(batches().indexOf(batch))) && stored.mayHaveGap() == policy.mayHaveGap();
            }
            position += run.records();
        }
        return false;
    }

    /** All that are in doubt, or else the oldest batches that can go under the numbers that they have. */
    private List<Numbered> runs() {
        boolean anyInDoubt = sequencer.anyInDoubt();
        List<Numbered> runs = new ArrayList<>(1);
        long position = settled;
        for (int i = 0; i < batches().size() && runs.size() < PartitionSequencer.BROKER_MEMORY_BATCHES; i++) {
            SpooledBatch batch = batches().get(i);
            if (!batch.isNumbered() || !(anyInDoubt || (sequencer.mayNumber() && !batch.isSettled()))) {
                // A refused batch that may be in the log keeps its run, so that the dead letter can still say so.
                if (runs.isEmpty() && batch.isInDoubt()) {
                    runs.add(runFrom(i));
                }
                break;
            }
            if (batch.first == position) {
                Numbered run = runFrom(i);
                runs.add(run);
                position += run.records();
            }
        }
        return runs;
    }

    /** A probe and the rest of its batch are stored as one run. */
    private Numbered runFrom(int index) {
        SpooledBatch batch = batches().get(index);
        int records = batch.recordCount();
        for (int i = index + 1;
                i < batches().size() && batch.sharesDoubtWith(batches().get(i));
                i++) {
            records += batches().get(i).recordCount();
        }
        ProducerId id = batch.producerId();
        return new Numbered(records, id.id(), id.epoch(), batch.baseSequence(), batch.inheritsDoubt());
    }
}
