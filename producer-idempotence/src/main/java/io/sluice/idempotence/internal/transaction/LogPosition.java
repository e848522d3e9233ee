package io.sluice.idempotence.internal.transaction;

/** An offset in a partition. */
public record LogPosition(String topic, int partition, long offset) {
    @Override
    public String toString() {
        return topic + "-" + partition + " at offset " + offset;
    }
}
