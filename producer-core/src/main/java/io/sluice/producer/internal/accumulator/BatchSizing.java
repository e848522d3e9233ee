package io.sluice.producer.internal.accumulator;

import java.util.concurrent.TimeUnit;

/**
 * How large a topic's batches should grow. Brokers do not say what a topic's limit is, or whether it counts the bytes as
 * sent or as they store them, so this learns from refusals. It also tries larger batches again from time to time: the
 * limit may have been raised, or the records that met it may have been unlike the rest.
 *
 * <p>The Sender reports refusals and acknowledgements. A compressing thread that races with it may lose one update of the
 * capacity, which the next makes good.
 */
public final class BatchSizing {
    /** The size of Apache's batches, which any topic in use takes. */
    static final int SAFE_BYTES = 16 * 1024;

    /** What an unset {@code batch.size} rises to during a backlog. Up to Kafka 2.4, a topic's default limit is 1,000,012. */
    private static final int LARGE_BYTES = 1_000_000;

    /** Batches stay large for this long after the last backlog, since each leader of the topic reports for itself. */
    private static final long LARGE_NANOS = TimeUnit.SECONDS.toNanos(2);

    private static final int PARTS_PER_SLACK = 128;

    /** Batches vary, so aim a little below {@code batch.size} when guessing how well one will compress. */
    private static final double CAUTION = 1.05;

    /** Compressing a batch takes scratch space of twice its size, which should stay small beside the buffer. */
    private static final int MIN_COMPRESSED_BATCHES_PER_BUFFER = 32;

    /** A learnt limit is doubled after so many batches over half full, more of them each time that it proves right, or this long. */
    private static final int MIN_BATCHES_BETWEEN_TRIALS = 256;

    private static final int MAX_BATCHES_BETWEEN_TRIALS = 65_536;
    private static final int EARLY_TRIAL_DIVISOR = 5;
    private static final long MAX_NANOS_BETWEEN_TRIALS = TimeUnit.SECONDS.toNanos(30);

    /** A spool estimates the size of a batch that it merges, so its full batches fall short by this much. */
    private static final double NEARLY_FULL = 0.75;

    /** New batches are half as large as the refused one, so a batch above this share of it was made before the refusal. */
    private static final double ABOUT_AS_LARGE = 0.75;

    /** The sizes of a batch that was too large. */
    private record Limit(long wireBytes, long rawBytes) {
        static final Limit NONE = new Limit(Long.MAX_VALUE, Long.MAX_VALUE);
    }

    private final int usualBatchBytes;
    private final int largeBatchBytes;
    private final int maxRawBytes;

    /** Records up to this size share batches from the start, because the user has asked for that. */
    private final int sharedRecordBytes;

    private volatile int batchBytes;
    private volatile Limit limit = Limit.NONE;
    private volatile double expectedRatio = 1;
    private volatile int capacityBytes;
    private volatile int largestAcceptedRecordBytes = SAFE_BYTES;
    private int largestAcceptedWireBytes = SAFE_BYTES;
    private int largestAcceptedRawBytes = SAFE_BYTES;
    private int batchesBetweenTrials = MIN_BATCHES_BETWEEN_TRIALS;
    private int batchesUntilTrial;
    private long trialNanos;
    private boolean onTrial;
    private long lastLargeNanos;

    BatchSizing(int batchBytes, int requestBytes, long bufferBytes, boolean batchSizeIsSet) {
        this.sharedRecordBytes = batchSizeIsSet ? batchBytes : 0;
        this.batchBytes = Math.min(batchBytes, requestBytes);
        long affordableBytes = Math.max(batchBytes, bufferBytes / MIN_COMPRESSED_BATCHES_PER_BUFFER);
        this.maxRawBytes = (int) Math.min(requestBytes, affordableBytes);
        this.usualBatchBytes = this.batchBytes;
        this.largeBatchBytes = batchSizeIsSet ? usualBatchBytes : Math.min(LARGE_BYTES, maxRawBytes);
        this.capacityBytes = this.batchBytes;
    }

    /** How many uncompressed bytes, its header included, fill a new batch. */
    int capacityBytes() {
        return capacityBytes;
    }

    /** The size, as sent, from which the topic has refused a batch. */
    public long refusedWireBytes() {
        return limit.wireBytes();
    }

    /** The size, as sent, at which a spool ends a batch that it makes from stored ones. */
    public int targetWireBytes() {
        return (int) Math.min(batchBytes, limit.wireBytes() / 2);
    }

    /** Whether a record is larger than any that the topic has taken. */
    boolean mayBeTooLarge(int payloadBytes) {
        return payloadBytes > Math.max(sharedRecordBytes, largestAcceptedRecordBytes);
    }

    /**
     * Whether a batch is larger than any that the topic has taken. Nothing follows such a batch until it is answered. Full
     * batches differ by a few bytes, and would otherwise stall their partition again and again. So that much is let pass under
     * idempotence, where the broker keeps a later batch from overtaking a refused one.
     */
    public boolean mayBeTooLarge(OutgoingBatch batch, boolean isIdempotent) {
        boolean hasSlack = isIdempotent && limit.wireBytes() == Long.MAX_VALUE;
        int slackBytes = hasSlack ? largestAcceptedWireBytes / PARTS_PER_SLACK : 0;
        return batch.wireBytes() - slackBytes > largestAcceptedWireBytes
                || batch.uncompressedBytes() - slackBytes > largestAcceptedRawBytes;
    }

    /** Whether the topic has refused a batch that was no larger by either count. */
    public boolean isKnownTooLarge(OutgoingBatch batch) {
        Limit known = limit;
        return batch.wireBytes() >= known.wireBytes() && batch.uncompressedBytes() >= known.rawBytes();
    }

    /** How many parts to make of a batch that is too large. */
    public int partsFor(OutgoingBatch batch) {
        Limit known = limit;
        double times = Math.min(
                (double) batch.wireBytes() / known.wireBytes(), (double) batch.uncompressedBytes() / known.rawBytes());
        return (int) Math.max(2, Math.ceil(2 * times));
    }

    /** Hears that a batch leaves, and whether a backlog at its leader calls for large ones. */
    public void onSending(boolean wantsLarge, long nowNanos) {
        if (wantsLarge) {
            lastLargeNanos = nowNanos;
        }
        int wantedBytes = wantsLarge ? largeBatchBytes : usualBatchBytes;
        if (batchBytes != wantedBytes && (wantsLarge || nowNanos - lastLargeNanos > LARGE_NANOS)) {
            batchBytes = wantedBytes;
            setCapacity();
        }
    }

    public void onRefused(OutgoingBatch batch, long nowNanos) {
        if (onTrial) {
            batchesBetweenTrials = Math.min(MAX_BATCHES_BETWEEN_TRIALS, 4 * batchesBetweenTrials);
        }
        if (onTrial || !isAboutAsLargeAsRefused(batch)) {
            batchesUntilTrial = batchesBetweenTrials;
            trialNanos = nowNanos + MAX_NANOS_BETWEEN_TRIALS;
        }
        onTrial = false;
        if (!mayBeTooLarge(batch, false)) {
            forgetAcceptedSizes(); // the limit has been lowered
        }
        if (!isKnownTooLarge(batch)) {
            setLimit(new Limit(batch.wireBytes(), batch.uncompressedBytes()));
        }
    }

    /** A topic that refuses one small record by itself is taking next to nothing for now, which is no size to keep to. */
    public void onRefusedAlone(OutgoingBatch single) {
        if (single.uncompressedBytes() < SAFE_BYTES && !isKnownTooLarge(single)) {
            forgetLimit();
        }
    }

    public void onAccepted(OutgoingBatch batch, long nowNanos) {
        largestAcceptedWireBytes = Math.max(largestAcceptedWireBytes, batch.wireBytes());
        largestAcceptedRawBytes = Math.max(largestAcceptedRawBytes, batch.uncompressedBytes());
        int safeRecordBytes =
                Math.max(batch.largestRecordBytes(), Math.min(batch.wireBytes(), batch.uncompressedBytes()) / 2);
        if (safeRecordBytes > largestAcceptedRecordBytes) {
            largestAcceptedRecordBytes = safeRecordBytes;
        }
        boolean wasFull = (long) batch.uncompressedBytes() + 2L * batch.largestRecordBytes() > capacityBytes
                || batch.fill() > NEARLY_FULL;
        if (wasFull && hasLimit() && (onTrial || isTrialDue(nowNanos))) {
            tryLarger();
        } else if (!wasFull && batchesUntilTrial > 0 && batch.uncompressedBytes() > capacityBytes / 2) {
            batchesUntilTrial--; // the parts of a split batch are seldom full, and may be all that a burst sends
        }
    }

    /**
     * Hears that a partition has sent all that it held. A burst's batches are made before any is answered, so only a trial that
     * begins now can reach the next burst, and it begins early.
     */
    public void onDrained() {
        int acceptedBatches = batchesBetweenTrials - batchesUntilTrial;
        if (hasLimit() && !onTrial && acceptedBatches >= batchesBetweenTrials / EARLY_TRIAL_DIVISOR) {
            tryLarger();
        }
    }

    /** The topic has been made again, maybe with another limit. */
    public void forgetLimit() {
        forgetAcceptedSizes();
        setLimit(Limit.NONE);
    }

    /**
     * If a batch compresses worse than expected, its ratio is adopted at once, since the next batch could exceed the
     * topic's limit. If it compresses better, the estimate moves only part of the way.
     */
    void onCompressed(int rawBytes, int compressedBytes) {
        double ratio = Math.min(1, CAUTION * compressedBytes / rawBytes);
        expectedRatio = Math.max(ratio, (expectedRatio + ratio) / 2);
        setCapacity();
    }

    /**
     * A burst's batches are made before the first is refused, and those a few bytes smaller are then refused too. That says
     * nothing new about the limit, so it must not put off the next trial.
     */
    private boolean isAboutAsLargeAsRefused(OutgoingBatch batch) {
        Limit known = limit;
        return batch.wireBytes() > ABOUT_AS_LARGE * known.wireBytes()
                && batch.uncompressedBytes() > ABOUT_AS_LARGE * known.rawBytes();
    }

    private boolean hasLimit() {
        return limit.rawBytes() <= 2L * maxRawBytes;
    }

    private void tryLarger() {
        onTrial = true;
        setLimit(new Limit(2 * limit.wireBytes(), 2 * limit.rawBytes()));
    }

    private boolean isTrialDue(long nowNanos) {
        return --batchesUntilTrial <= 0 || nowNanos >= trialNanos;
    }

    private void forgetAcceptedSizes() {
        largestAcceptedWireBytes = SAFE_BYTES;
        largestAcceptedRawBytes = SAFE_BYTES;
        largestAcceptedRecordBytes = SAFE_BYTES;
    }

    private void setLimit(Limit newLimit) {
        limit = newLimit;
        setCapacity();
    }

    /** Half of the refused batch, by whichever count allows more: another refusal will show if that was the wrong one. */
    private void setCapacity() {
        Limit known = limit;
        double allowedBytes = Math.max(known.rawBytes() / 2.0, known.wireBytes() / 2.0 / expectedRatio);
        capacityBytes = (int) Math.min(maxRawBytes, Math.min(allowedBytes, batchBytes / expectedRatio));
    }
}
