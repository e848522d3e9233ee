package io.sluice.broker.internal.log;

import io.sluice.protocol.internal.record.ControlMarker;
import io.sluice.protocol.internal.record.RecordBatch;

/**
 * A batch that has passed validation and has no offset yet.
 *
 * @param content the log's own copy
 * @param mustStartAtZero whether a producer that the log does not know has to begin with sequence 0, as under
 *     transaction version 2
 */
public record IncomingBatch(RecordBatch content, Kind kind, boolean mustStartAtZero) {
    /** A batch's part in transactions. */
    public enum Kind {
        PLAIN,
        TRANSACTIONAL,
        COMMIT_MARKER,
        ABORT_MARKER;

        public boolean isMarker() {
            return this == COMMIT_MARKER || this == ABORT_MARKER;
        }
    }

    public static IncomingBatch marker(long producerId, short producerEpoch, boolean commit, long nowMillis) {
        ControlMarker marker = commit ? ControlMarker.COMMIT : ControlMarker.ABORT;
        Kind kind = commit ? Kind.COMMIT_MARKER : Kind.ABORT_MARKER;
        return new IncomingBatch(marker.toBatch(producerId, producerEpoch, 0, nowMillis), kind, false);
    }

    boolean hasProducer() {
        return producerId() >= 0;
    }

    long producerId() {
        return content.producerId();
    }

    short producerEpoch() {
        return content.producerEpoch();
    }

    int baseSequence() {
        return content.baseSequence();
    }

    int lastSequence() {
        return content.lastSequence();
    }

    long maxTimestamp() {
        return content.maxTimestamp();
    }
}
