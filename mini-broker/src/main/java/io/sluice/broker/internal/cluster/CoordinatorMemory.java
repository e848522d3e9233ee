package io.sluice.broker.internal.cluster;

import io.sluice.broker.internal.base.Refusal;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;
import org.slf4j.LoggerFactory;

/**
 * Limits the heap that groups, offsets and transactional ids take together. Nothing is handed back: when the
 * reservations reach the limit, what is really held is measured afresh.
 */
public final class CoordinatorMemory {
    /** A generous figure for one entry of a map, without its text. */
    public static final int BYTES_PER_ENTRY = 128;

    private static final int BYTES_PER_OWNER = 512;
    private static final long MAX_BYTES = 32L << 20;

    private final List<LongSupplier> holders = new ArrayList<>();
    private long reservedBytes;
    private boolean warned;

    public static long sizeOfEntry(String text) {
        return BYTES_PER_ENTRY + (long) Character.BYTES * text.length();
    }

    /** The size of a group, a member or a transactional id that holds nothing yet. */
    public static long sizeOfOwner(String name) {
        return BYTES_PER_OWNER + sizeOfEntry(name);
    }

    public void addHolder(LongSupplier heldBytes) {
        holders.add(heldBytes);
    }

    /** Refuses unless there is room for this much more. */
    public void reserve(long bytes) {
        if (reservedBytes + bytes > MAX_BYTES) {
            reservedBytes = holders.stream().mapToLong(LongSupplier::getAsLong).sum();
            if (reservedBytes + bytes > MAX_BYTES) throw full();
        }
        reservedBytes += bytes;
    }

    private Refusal full() {
        String reason = "The mini-broker's groups, offsets and transactional ids would take more than " + MAX_BYTES
                + " bytes. Delete groups, or use fewer ids.";
        // Most of the responses have no place for a reason.
        if (!warned) LoggerFactory.getLogger(CoordinatorMemory.class).warn(reason);
        warned = true;
        return new Refusal(ErrorCode.POLICY_VIOLATION, reason);
    }
}
