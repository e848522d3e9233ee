package io.sluice.idempotence.internal.sequence;

import io.sluice.idempotence.internal.sequence.SequencingRules.Mode;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One partition's producer id, epoch and next sequence number, and how they stand with the broker's. It is all that is
 * kept of a partition whose topic has gone idle. Sender thread only.
 */
public final class Numbering {
    /** How our sequence numbers stand with the broker's. */
    enum Standing {
        /** Nothing has been acknowledged. A broker with no state takes any sequence, so batches go one by one. */
        UNCONFIRMED,
        /** The broker checks every batch against the one before, so batches can be pipelined. */
        CONFIRMED,
        /** Some numbers may never be written. Batches go on under the old ones only to resolve doubt. */
        GAPPED,
        /** The broker has refused our oldest batch's numbers. Only batches in doubt are still sent under them. */
        REFUSED
    }

    Standing standing = Standing.UNCONFIRMED;
    long lastAcknowledgedOffset = -1;

    private @Nullable ProducerId producerId;
    private int nextSequence;

    /** Null until the partition has numbered a batch. */
    public @Nullable ProducerId producerId() {
        return producerId;
    }

    public int nextSequence() {
        return nextSequence;
    }

    public void startAt(ProducerId id, int sequence) {
        producerId = id;
        nextSequence = sequence;
        standing = Standing.UNCONFIRMED;
    }

    /** Says that the broker has lost this partition's log, and with it our numbers. */
    public void onLogReplaced(Mode mode) {
        if (mode == Mode.IDEMPOTENT && producerId != null) {
            onGap(mode);
        }
    }

    /** Says that the partition has been quiet. The broker may have forgotten the producer, so the next batch goes alone. */
    public void onResumed() {
        if (standing == Standing.CONFIRMED) {
            standing = Standing.UNCONFIRMED;
        }
    }

    void onAcknowledged(long baseOffset, int records) {
        if (baseOffset >= 0) {
            lastAcknowledgedOffset = baseOffset + records - 1;
        }
        if (standing == Standing.UNCONFIRMED) {
            standing = Standing.CONFIRMED;
        }
    }

    void onGap(Mode mode) {
        if (standing != Standing.REFUSED || mode == Mode.TRANSACTIONAL) {
            standing = Standing.GAPPED;
        }
    }

    /** Whether new batches must wait for a start at sequence zero. */
    boolean needsRestart(SequencingRules rules) {
        return switch (rules.mode()) {
            case PLAIN -> false;
            case IDEMPOTENT -> producerId == null || standing == Standing.GAPPED || standing == Standing.REFUSED;
            case TRANSACTIONAL ->
                producerId == null || !producerId.equals(rules.ids().current()) || standing == Standing.REFUSED;
        };
    }

    /**
     * Starts at sequence zero: under the coordinator's epoch in a transaction, else under one that this partition has
     * never used.
     *
     * @return false if that takes an id that has not been issued yet
     */
    boolean restart(SequencingRules rules) {
        ProducerId issued = rules.ids().current();
        if (issued == null) {
            return false;
        }
        if (producerId == null || producerId.id() != issued.id() || rules.mode() == Mode.TRANSACTIONAL) {
            startAt(issued, 0);
        } else if (producerId.epoch() < Short.MAX_VALUE) {
            startAt(new ProducerId(issued.id(), (short) (producerId.epoch() + 1)), 0);
        } else {
            rules.ids().retire(issued.id());
            return false;
        }
        return true;
    }

    void number(BatchDescriptor batch) {
        nextSequence = batch.number(Objects.requireNonNull(producerId, "no id has been issued"), nextSequence);
    }
}
