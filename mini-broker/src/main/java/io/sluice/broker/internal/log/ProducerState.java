package io.sluice.broker.internal.log;

import io.sluice.broker.internal.base.Refusal;
import io.sluice.broker.internal.log.IncomingBatch.Kind;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a log remembers of one producer id, and Kafka's rules for that producer's next batch. Immutable: each stored
 * batch carries the state before and after it, so followers copy state, and truncation undoes it, without any replay.
 *
 * @param window the last five batches of this epoch, oldest first
 * @param transactionStart the first offset of the open transaction, or -1
 * @param lastTimestamp the largest timestamp in its last batch, which is what Kafka takes for its age
 * @param lastAppendMillis when that batch was appended
 */
record ProducerState(
        short epoch, List<Written> window, long transactionStart, long lastTimestamp, long lastAppendMillis) {
    /** A producer that the log has never seen, or has forgotten. */
    static final ProducerState UNKNOWN = new ProducerState((short) -1, List.of(), -1, Long.MAX_VALUE, Long.MAX_VALUE);

    private static final int WINDOW_BATCHES = 5;
    private static final long EXPIRY_MILLIS = Duration.ofDays(1).toMillis();
    private static final long EXPIRY_CHECK_MILLIS = Duration.ofMinutes(10).toMillis();

    boolean inTransaction() {
        return transactionStart >= 0;
    }

    /** Whether Kafka's periodic check would forget the producer if it ran now. */
    boolean isDueToExpire(long nowMillis) {
        return lastTimestamp <= nowMillis - EXPIRY_MILLIS && !inTransaction();
    }

    /** Whether that check is sure to have forgotten it by now. */
    boolean hasExpired(long nowMillis) {
        return isDueToExpire(nowMillis) && lastAppendMillis <= nowMillis - EXPIRY_CHECK_MILLIS;
    }

    boolean hasNothingFrom(long offset) {
        return !inTransaction() && window.stream().allMatch(written -> written.baseOffset < offset);
    }

    /** The remembered batch with the same epoch and sequences. Contents are not compared. */
    @Nullable
    Written originalOf(IncomingBatch batch) {
        if (batch.producerEpoch() != epoch || batch.kind().isMarker()) return null;
        for (Written written : window) {
            if (written.firstSequence == batch.baseSequence() && written.lastSequence == batch.lastSequence()) {
                return written;
            }
        }
        return null;
    }

    /** The state once the batch is in the log at the given offset. Refuses a batch that does not follow on. */
    ProducerState after(IncomingBatch batch, long offset, long nowMillis) {
        if (batch.kind().isMarker()) {
            boolean raised = batch.producerEpoch() > epoch;
            return new ProducerState(
                    raised ? batch.producerEpoch() : epoch,
                    raised ? List.of() : window,
                    -1,
                    batch.maxTimestamp(),
                    nowMillis);
        }
        checkEpoch(batch.producerEpoch());
        checkSequence(batch);
        if (inTransaction() && batch.kind() == Kind.PLAIN) {
            throw new Refusal(ErrorCode.INVALID_TXN_STATE, "The producer has a transaction open on this partition");
        }
        List<Written> kept = new ArrayList<>(WINDOW_BATCHES);
        if (batch.producerEpoch() == epoch) {
            kept.addAll(window.subList(window.size() == WINDOW_BATCHES ? 1 : 0, window.size()));
        }
        kept.add(new Written(batch.baseSequence(), batch.lastSequence(), offset, batch.maxTimestamp()));
        boolean begins = batch.kind() == Kind.TRANSACTIONAL && !inTransaction();
        return new ProducerState(
                batch.producerEpoch(), kept, begins ? offset : transactionStart, batch.maxTimestamp(), nowMillis);
    }

    void checkEpoch(short offered) {
        if (offered < epoch) {
            throw new Refusal(
                    ErrorCode.INVALID_PRODUCER_EPOCH,
                    "The producer's epoch is " + offered + ", but the partition has seen " + epoch);
        }
    }

    private void checkSequence(IncomingBatch batch) {
        if (epoch < 0 && !batch.mustStartAtZero()) return;
        boolean restarts = batch.producerEpoch() != epoch || window.isEmpty();
        int expected = restarts ? 0 : (window.get(window.size() - 1).lastSequence + 1) & Integer.MAX_VALUE;
        if (batch.baseSequence() != expected) {
            throw new Refusal(
                    ErrorCode.OUT_OF_ORDER_SEQUENCE_NUMBER,
                    "The batch starts at sequence " + batch.baseSequence() + ", but " + expected + " is next");
        }
    }

    /** Enough about a batch to answer its duplicate. */
    record Written(int firstSequence, int lastSequence, long baseOffset, long maxTimestamp) {}
}
