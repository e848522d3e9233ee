package io.sluice.broker.internal.fuzz;

import io.sluice.protocol.internal.record.BatchHeader;
import io.sluice.protocol.internal.record.ControlMarker;
import io.sluice.protocol.internal.record.RecordBatch;
import io.sluice.protocol.internal.record.RecordCursor;
import io.sluice.protocol.internal.record.RecordEncoder;
import io.sluice.protocol.internal.wire.MalformedMessageException;
import java.nio.ByteBuffer;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Any bytes are either malformed or batches whose every field can be read. Checksums are ignored, to get further. */
final class BatchTarget {
    private static final int MAX_RECORDS_BYTES = 1 << 20;

    private BatchTarget() {}

    static void check(byte[] input) {
        if (input.length < BatchHeader.BYTES) return;
        // A mutation that adds or removes bytes should not be stopped by the length alone.
        ByteBuffer fitted =
                ByteBuffer.wrap(input.clone()).putInt(Long.BYTES, input.length - Long.BYTES - Integer.BYTES);
        for (ByteBuffer bytes : List.of(ByteBuffer.wrap(input), fitted)) {
            try {
                RecordBatch.readAll(List.of(bytes)).forEach(BatchTarget::walk);
            } catch (MalformedMessageException refused) {
                // The only failure allowed.
            }
        }
    }

    private static void walk(RecordBatch batch) {
        batch.hasValidChecksum();
        for (RecordCursor cursor = batch.records(MAX_RECORDS_BYTES); cursor.next(); ) {
            List<Map.Entry<String, byte[]>> headers = new ArrayList<>();
            cursor.forEachHeader((key, value) -> headers.add(new AbstractMap.SimpleEntry<>(key, value)));
            byte[] encoded = RecordEncoder.encodeHeaders(headers, Map.Entry::getKey, Map.Entry::getValue);
            int size = RecordEncoder.payloadSize(cursor.key(), cursor.value(), encoded);
            // Only a header key that is not UTF-8 can grow: each bad byte becomes a three-byte replacement.
            if (size > (headers.isEmpty() ? 1 : 3) * cursor.payloadLength()) {
                throw new AssertionError("The payload grew");
            }
        }
        ControlMarker.of(batch);
    }
}
