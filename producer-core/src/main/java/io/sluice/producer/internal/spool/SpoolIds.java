package io.sluice.producer.internal.spool;

import io.sluice.idempotence.internal.sequence.ProducerId;
import io.sluice.idempotence.internal.sequence.ProducerIdSource;
import org.jspecify.annotations.Nullable;

/**
 * The producer id of spooled batches. It is not the one of batches from memory, since a partition can have both. Nothing is
 * kept of a topic that has gone idle: if it is used again, it starts above every epoch that such a topic has had.
 */
final class SpoolIds implements ProducerIdSource {
    private final ProducerIdSource issuer;
    private @Nullable ProducerId firstUnused;

    SpoolIds(ProducerIdSource issuer) {
        this.issuer = issuer;
    }

    @Override
    public @Nullable ProducerId current() {
        ProducerId issued = issuer.current();
        return issued != null && firstUnused != null && firstUnused.id() == issued.id() ? firstUnused : issued;
    }

    @Override
    public void retire(long id) {
        issuer.retire(id);
    }

    /** Hears of a partition's last id and epoch, before its sequence numbers are forgotten. */
    void onForgotten(@Nullable ProducerId used) {
        ProducerId next = current();
        if (used == null || next == null || used.id() != next.id() || used.epoch() < next.epoch()) {
            return;
        }
        if (used.epoch() == Short.MAX_VALUE) {
            retire(used.id());
        } else {
            firstUnused = new ProducerId(used.id(), (short) (used.epoch() + 1));
        }
    }
}
