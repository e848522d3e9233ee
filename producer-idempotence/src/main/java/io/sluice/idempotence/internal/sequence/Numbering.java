package io.sluice.idempotence.internal.sequence;

import org.jspecify.annotations.Nullable;

/** The producer id, epoch and next sequence number of one partition. Sender thread only. */
final class Numbering {
    private @Nullable ProducerId producerId;
    private int nextSequence;

    boolean hasProducerId() {
        return producerId != null;
    }

    boolean isUnder(@Nullable ProducerId id) {
        return id != null && id.equals(producerId);
    }

    void number(BatchDescriptor batch) {
        assert producerId != null : "numbered before an id was issued";
        if (producerId != null) {
            nextSequence = batch.number(producerId, nextSequence);
        }
    }

    void startAt(ProducerId id, int sequence) {
        producerId = id;
        nextSequence = sequence;
    }

    /**
     * Starts over at sequence zero under an epoch that this partition has never used.
     *
     * @return false if that takes an id that has not been issued yet
     */
    boolean startNewEpoch(ProducerIdSource ids) {
        ProducerId issued = ids.current();
        if (issued == null) {
            return false;
        }
        if (producerId == null || producerId.id() != issued.id()) {
            startAt(issued, 0);
        } else if (producerId.epoch() < Short.MAX_VALUE) {
            startAt(new ProducerId(issued.id(), (short) (producerId.epoch() + 1)), 0);
        } else {
            ids.retire(issued.id());
            return false;
        }
        return true;
    }
}
