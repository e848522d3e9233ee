package io.sluice.producer;

import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A consumer's position in one partition, to be committed as part of a transaction.
 *
 * @param offset the next offset to read: one past the last record that was processed
 * @param leaderEpoch the leader epoch of the last record that was processed, if known
 * @param metadata any text to keep beside the offset; null is stored as empty text
 */
public record OffsetAndMetadata(long offset, Optional<Integer> leaderEpoch, String metadata) {
    public OffsetAndMetadata(long offset, Optional<Integer> leaderEpoch, @Nullable String metadata) {
        if (offset < 0) {
            throw new IllegalArgumentException("Offset " + offset + " is negative; pass the next offset to read");
        }
        this.offset = offset;
        this.leaderEpoch = Objects.requireNonNull(leaderEpoch, "leaderEpoch").filter(epoch -> epoch >= 0);
        this.metadata = Objects.requireNonNullElse(metadata, "");
    }

    public OffsetAndMetadata(long offset, @Nullable String metadata) {
        this(offset, Optional.empty(), metadata);
    }

    public OffsetAndMetadata(long offset) {
        this(offset, "");
    }
}
