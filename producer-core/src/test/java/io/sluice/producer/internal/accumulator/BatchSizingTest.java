package io.sluice.producer.internal.accumulator;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.compression.internal.Codec;
import java.nio.ByteBuffer;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BatchSizingTest {
    private static final int RECORD_BYTES = 1000;

    private final BatchSizing sizing = new BatchSizing(65_536, 1 << 20, 32 << 20, true);

    /** A batch of 25,400 bytes was made before the first refusal. One of 12,000 was made after it, so its refusal is news. */
    @ParameterizedTest
    @CsvSource({"25400, 25400", "12000, 6000"})
    void onlyARefusalThatLowersTheLimitPutsOffTheTrialAfterABurst(int refusedBytes, int nextCapacityBytes) {
        sizing.onRefused(new SizedBatch(25_500), 0);
        acceptFullBatches(40);
        sizing.onRefused(new SizedBatch(refusedBytes), 0);
        acceptFullBatches(20);

        sizing.onDrained();

        assertThat(sizing.capacityBytes()).isEqualTo(nextCapacityBytes);
    }

    @ParameterizedTest
    @CsvSource({"8000, 25500", "3000, 12750"})
    void thePartsOfSplitBatchesCountTowardsATrialButSmallBatchesDoNot(int acceptedBytes, int nextCapacityBytes) {
        sizing.onRefused(new SizedBatch(25_500), 0);
        for (int i = 0; i < 60; i++) {
            sizing.onAccepted(new SizedBatch(acceptedBytes), 0);
        }

        sizing.onDrained();

        assertThat(sizing.capacityBytes()).isEqualTo(nextCapacityBytes);
    }

    private void acceptFullBatches(int count) {
        for (int i = 0; i < count; i++) {
            sizing.onAccepted(new SizedBatch(sizing.capacityBytes()), 0);
        }
    }

    private static final class SizedBatch extends OutgoingBatch {
        private final int bytes;

        SizedBatch(int bytes) {
            this.bytes = bytes;
        }

        @Override
        public Codec codec() {
            throw new UnsupportedOperationException();
        }

        @Override
        public int wireBytes() {
            return bytes;
        }

        @Override
        public int uncompressedBytes() {
            return bytes;
        }

        @Override
        public int largestRecordBytes() {
            return RECORD_BYTES;
        }

        @Override
        public double fill() {
            return bytes / 65_536.0;
        }

        @Override
        public long createdNanos() {
            throw new UnsupportedOperationException();
        }

        @Override
        public long baseTimestampMillis() {
            throw new UnsupportedOperationException();
        }

        @Override
        public long maxTimestampMillis() {
            throw new UnsupportedOperationException();
        }

        @Override
        public List<ByteBuffer> pinBody() {
            throw new UnsupportedOperationException();
        }

        @Override
        public void unpin() {
            throw new UnsupportedOperationException();
        }

        @Override
        public int recordCount() {
            return bytes / RECORD_BYTES;
        }
    }
}
