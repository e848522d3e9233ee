package io.sluice.spool.internal.disk;

import java.io.IOException;
import java.util.Map;

/**
 * The other logs in a spool's directory, as one log sees them. They share {@code spool.max.bytes}, and a producer's records
 * must not overtake those that an earlier producer left in another log. The defaults are those of a log that is alone.
 */
public interface Siblings {
    Siblings NONE = new Siblings() {};

    /** How many logs are open, this one included. */
    default int openLogs() {
        return 1;
    }

    /** The size of the others. */
    default long bytes() {
        return 0;
    }

    default void publishBytes(long ownBytes) {}

    /**
     * Hears when the oldest and the newest of the recovered records were stored.
     *
     * @return when this producer began, which is after every record in the directory even if the clock was set back
     */
    default long begin(long oldestMillis, long newestMillis) throws IOException {
        return Long.MIN_VALUE;
    }

    /** Hears of a time that new records have been stored with. */
    default void publishNewest(long storedMillis) {}

    /** Tells the others, for each topic, when the oldest unsettled record from before {@link #begin} was stored. */
    default void publishEarlierRecords(String clusterId, Map<String, Long> oldestMillisByTopic) {}

    /** A topic's records that were stored at this time or later must wait for records in another log. */
    default long waitsFromMillis(String clusterId, String topic) {
        return Long.MAX_VALUE;
    }

    /** Whether a log is being opened, so that its earlier records may not have been published yet. */
    default boolean isChanging() {
        return false;
    }
}
