package io.sluice.protocol.internal.record;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.kafka.common.record.internal.ControlRecordType;
import org.apache.kafka.common.record.internal.EndTransactionMarker;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ControlMarkerTest {
    private static final long PRODUCER_ID = 0x0102030405060708L;
    private static final short EPOCH = 9;

    @ParameterizedTest
    @EnumSource
    void markersAreByteForByteApaches(ControlMarker marker) {
        var theirs = new EndTransactionMarker(ControlRecordType.valueOf(marker.name()), 5);
        RecordBatch ours = marker.toBatch(PRODUCER_ID, EPOCH, 5, 1000);

        assertThat(ours.buffer())
                .isEqualTo(MemoryRecords.withEndTransactionMarker(1000, PRODUCER_ID, EPOCH, theirs)
                        .buffer());
        assertThat(ControlMarker.of(ours)).isSameAs(marker);
    }
}
