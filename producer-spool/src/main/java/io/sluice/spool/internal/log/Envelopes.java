package io.sluice.spool.internal.log;

import io.sluice.protocol.internal.record.RecordCursor;
import io.sluice.spool.internal.envelope.Envelope;
import io.sluice.spool.internal.format.Entry.Records;

/** Turns stored records into lines of the {@link Envelope} format. */
final class Envelopes {
    private Envelopes() {}

    static byte[] rejected(Records entry, RecordCursor record, Rejection rejection) {
        return line(
                Envelope.failed(rejection.reason(), rejection.mayBeWritten(), rejection.explanation()), entry, record);
    }

    static byte[] waiting(Records entry, RecordCursor record, boolean mayBeWritten) {
        return line(Envelope.waiting(mayBeWritten), entry, record);
    }

    private static byte[] line(Envelope envelope, Records entry, RecordCursor record) {
        int partition = entry.key().isUnassigned()
                ? entry.wantedPartition()
                : entry.key().partition();
        long timestampMillis = entry.shape().baseTimestampMillis() + record.timestampDelta();
        envelope.record(entry.key().topic(), partition >= 0 ? partition : null, timestampMillis, record.key());
        record.forEachHeader(envelope::addHeader);
        return envelope.lineWith(record.value());
    }
}
