package io.sluice.producer.internal.spool;

import io.sluice.spool.internal.log.Spool;

/**
 * How full the spool was when the disk thread last finished its work.
 *
 * @param freeBytes how many more bytes of records it takes
 * @param whyFull what to tell a sender once those are gone
 */
record SpoolRoom(long usedBytes, long freeBytes, String whyFull, boolean needsTicks) {
    boolean isNearlyGone() {
        return freeBytes <= usedBytes / 100;
    }

    /** For the metric. Room that is less than a batch has lately needed counts as none, since a send would wait. */
    long availableBytes(long neededBytes) {
        return isNearlyGone() || freeBytes < neededBytes ? 0 : freeBytes;
    }

    static SpoolRoom of(Spool spool) {
        return new SpoolRoom(spool.usedBytes(), spool.roomBytes(), spool.whyFull(), spool.needsTicks());
    }
}
