package io.sluice.producer.internal.config;

import io.sluice.producer.ConfigException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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

    static final Setting<Boolean> SPOOL_BYPASS = ROWS.honoured(
            "spool.bypass",
            Type.BOOLEAN,
            null,
            "Usually set for one topic. `true`: its records go straight to Kafka, and succeed when Kafka has them. `false`: all are spooled. Unset, all are spooled but [Spring's dead letters, retries, requests and replies](spool.md#records-that-bypass-the-spool).");
    public static final Setting<List<Object>> SPOOL_LISTENERS = ROWS.honoured(
            "spool.listeners",
            Type.PLUGINS,
            List.of(),
            "`SpoolListener`s, which hear when spooled records have reached Kafka or the dead-letter file.");

    private static final List<Setting<?>> ALL =
            List.of(SPOOL_DIR, SPOOL_MAX_BYTES, SPOOL_SYNC, SPOOL_BYPASS, SPOOL_LISTENERS);

    private SpoolSettings() {}

    /** The {@code spool.dir} of settings that have not been parsed, however it is spelt there. */
    public static Optional<String> directoryIn(Map<String, ?> given) {
        return given.entrySet().stream()
                .filter(entry -> entry.getValue() != null
                        && SPOOL_DIR.equals(SettingTable.find(entry.getKey().strip())))
                .map(entry -> entry.getValue().toString().strip())
                .filter(directory -> !directory.isEmpty())
                .findAny();
    }

    /** A copy of settings that have not been parsed, for a producer with no spool. */
    public static Map<String, Object> withoutSpool(Map<String, Object> given) {
        Map<String, Object> rest = new HashMap<>(given);
        rest.keySet().removeIf(key -> ALL.stream().anyMatch(setting -> setting.equals(SettingTable.find(key.strip()))));
        return rest;
    }

    public static boolean syncsAlways(Settings settings) {
        return settings.get(SPOOL_SYNC).equals("always");
    }

    /** Refuses what a spool cannot go with, and fits {@code max.request.size} to it. */
    static void apply(Values values, Logger log) {
        if (!values.isSet(SPOOL_DIR)) {
            if (ALL.stream().anyMatch(values::isSet)) {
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
