package io.sluice.producer.internal.config;

/** Which partition a record goes to. */
public final class RoutingSettings {
    static final Section ROWS = new Section("Partitioning");

    static final Setting<Object> PARTITIONER_CLASS = ROWS.honoured(
            "partitioner.class",
            Type.PLUGIN,
            null,
            "A `Partitioner`, which replaces the rules below. Unset, a key goes where Apache's client sends it, and records without one fill a batch for one partition at a time.");
    public static final Setting<Boolean> PARTITIONER_IGNORE_KEYS =
            ROWS.honoured("partitioner.ignore.keys", Type.BOOLEAN, false, "Places every record as if it had no key.");
    public static final Setting<Boolean> PARTITIONER_ADAPTIVE_PARTITIONING_ENABLE = ROWS.honoured(
            "partitioner.adaptive.partitioning.enable",
            Type.BOOLEAN,
            true,
            "Gives more of the records without a key to partitions with short queues.");
    public static final Setting<Long> PARTITIONER_AVAILABILITY_TIMEOUT_MS = ROWS.honoured(
            "partitioner.availability.timeout.ms",
            Type.MILLIS,
            0L,
            "With adaptive partitioning, records without a key avoid a broker that has taken nothing for this long; 0 turns that off.");
    public static final Setting<Boolean> PARTITIONER_RACK_AWARE = ROWS.honoured(
            "partitioner.rack.aware",
            Type.BOOLEAN,
            false,
            "Records without a key prefer partitions led from `client.rack`.");
    public static final Setting<String> CLIENT_RACK = ROWS.honoured(
            "client.rack", Type.TEXT, null, "Where this producer runs, in the terms of the brokers' `broker.rack`.");
    static final Setting<Integer> KEY_PARTITIONS = ROWS.honoured(
            "key.partitions",
            Type.intAtLeast(0),
            0,
            "Spreads keys over the first N partitions only, so that they stay put when the topic grows; 0 means all.");
    public static final Setting<Long> NEW_PARTITION_DELAY_MS = ROWS.honoured(
            "new.partition.delay.ms",
            Type.MILLIS,
            0L,
            "Partitions added to a topic are not chosen until this long after they are first seen, so that consumers find them first.");

    private RoutingSettings() {}
}
