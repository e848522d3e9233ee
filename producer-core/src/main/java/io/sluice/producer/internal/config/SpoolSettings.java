package io.sluice.producer.internal.config;

import io.sluice.producer.ConfigException;
import org.slf4j.Logger;

/** The spool on local disk. */
public final class SpoolSettings {
    static final Section ROWS = new Section("The spool");

    private static final long MIN_BYTES = 64 * 1024;

    /** Emptying a full spool takes room for a batch, so no batch may be a large part of it. */
    private static final int MIN_BATCHES = 8;

    public static final Setting<String> SPOOL_DIR = ROWS.honoured(
            "spool.dir",
            Type.TEXT,
            null,
            "Turns the [spool](spool.md) on: a record's future succeeds once it is in this directory, and it reaches Kafka however long that takes. Made if missing. The producers of one process may share it; another process is refused.");
    public static final Setting<Long> SPOOL_MAX_BYTES = ROWS.honoured(
            "spool.max.bytes",
            Type.longAtLeast(MIN_BYTES),
            1L << 30,
            "The most disk that `spool.dir` may use, with its dead letters and the records of all its producers. An unset `max.request.size` is at most an eighth of it.");
    private static final Setting<String> SPOOL_SYNC = ROWS.honoured(
            "spool.sync",
            Type.oneOf("always", "periodic"),
            "always",
            "`always`: a future waits for the sync, so its record survives the machine. `periodic`: it waits only for the write, which survives the process, and the disk is synced once a second.");

    private SpoolSettings() {}

    public static boolean syncsAlways(Settings settings) {
        return settings.get(SPOOL_SYNC).equals("always");
    }

    /** Refuses what a spool cannot go with, and fits {@code max.request.size} to it. */
    static void apply(Values values, Logger log) {
        if (!values.isSet(SPOOL_DIR)) {
            if (values.isSet(SPOOL_MAX_BYTES) || values.isSet(SPOOL_SYNC)) {
                log.warn("There is no spool, since spool.dir is not set; the other spool settings have no effect");
            }
            return;
        }
        String obstacle = CrossChecks.idempotenceObstacle(values);
        if (obstacle != null) values.refuse(conflict(obstacle, "a spool needs idempotence to write each record once"));
        if (values.isSet(DeliverySettings.TRANSACTIONAL_ID)) {
            values.refuse(
                    conflict("transactional.id", "a transaction cannot outlive its producer, as spooled records do"));
        }
        if (values.get(DeliverySettings.ENABLE_GAPLESS_GUARANTEE)) {
            values.refuse(
                    conflict("enable.gapless.guarantee=true", "a spool goes on past a record that the broker refuses"));
        }
        long maxBatchBytes = values.get(SPOOL_MAX_BYTES) / MIN_BATCHES;
        if (values.get(BatchSettings.MAX_REQUEST_SIZE) <= maxBatchBytes) return;
        if (values.isSet(BatchSettings.MAX_REQUEST_SIZE)) {
            values.refuse(new ConfigException(
                    "spool.max.bytes",
                    values.get(SPOOL_MAX_BYTES),
                    "it must be at least " + MIN_BATCHES + " times " + values.keyOf(BatchSettings.MAX_REQUEST_SIZE)
                            + "; raise it or lower that"));
        }
        values.derive(BatchSettings.MAX_REQUEST_SIZE, (int) maxBatchBytes);
    }

    private static ConfigException conflict(String other, String why) {
        return new ConfigException("spool.dir cannot go with " + other + ": " + why + "; remove one of the two");
    }
}
