package io.sluice.producer.internal.config;

import java.net.InetSocketAddress;
import java.util.List;

/** Finding the brokers and staying connected to them. */
public final class ConnectionSettings {
    static final Section ROWS = new Section("Connections and metadata");

    public static final Setting<List<InetSocketAddress>> BOOTSTRAP_SERVERS = ROWS.honoured(
            "bootstrap.servers",
            new Addresses(),
            null,
            "Required. Brokers to ask about the rest of the cluster. A prefix such as `SASL_SSL://` is skipped: `security.protocol` decides.");
    public static final Setting<String> CLIENT_ID = ROWS.honoured(
            "client.id",
            Type.TEXT,
            null,
            "Names this producer in logs, metrics and quotas. Unset, it is `producer-` and the `transactional.id` or a number.");
    public static final Setting<String> CLIENT_DNS_LOOKUP = ROWS.honoured(
            "client.dns.lookup",
            Type.oneOf("use_all_dns_ips", "resolve_canonical_bootstrap_servers_only"),
            "use_all_dns_ips",
            "Each address of a host is tried in turn. The second choice also replaces bootstrap names by canonical ones, as Kerberos may need.");
    public static final Setting<Long> SOCKET_CONNECTION_SETUP_TIMEOUT_MS = ROWS.honoured(
            "socket.connection.setup.timeout.ms",
            Type.MILLIS_OR_NEGATIVE,
            10_000L,
            "How long a first attempt to connect may take, 10 ms at least. It doubles with each failure.");
    public static final Setting<Long> SOCKET_CONNECTION_SETUP_TIMEOUT_MAX_MS = ROWS.honoured(
            "socket.connection.setup.timeout.max.ms", Type.MILLIS_OR_NEGATIVE, 30_000L, "Where that doubling stops.");
    public static final Setting<Long> RECONNECT_BACKOFF_MS = ROWS.honoured(
            "reconnect.backoff.ms",
            Type.MILLIS,
            50L,
            "The pause before connecting again to a broker. It doubles with each failure, with jitter.");
    public static final Setting<Long> RECONNECT_BACKOFF_MAX_MS = ROWS.honoured(
            "reconnect.backoff.max.ms",
            Type.MILLIS,
            1_000L,
            "Where that doubling stops. If only `reconnect.backoff.ms` is set, there is no doubling.");
    public static final Setting<Long> CONNECTIONS_MAX_IDLE_MS = ROWS.honoured(
            "connections.max.idle.ms",
            Type.longAtLeast(Long.MIN_VALUE),
            540_000L,
            "A connection unused for this long is closed, but not before 10 ms; a negative number keeps it.");
    public static final Setting<Integer> SEND_BUFFER_BYTES = ROWS.honoured(
            "send.buffer.bytes",
            Type.intAtLeast(-1),
            -1,
            "Each socket's send buffer; -1 leaves it to the operating system, which fits it to the link. Apache's default of 131072 takes a system call and a wake-up for each 128 KiB.");
    public static final Setting<Integer> RECEIVE_BUFFER_BYTES = ROWS.honoured(
            "receive.buffer.bytes",
            Type.intAtLeast(-1),
            32_768,
            "Each socket's receive buffer; -1 leaves it to the operating system.");
    public static final Setting<Long> METADATA_MAX_AGE_MS = ROWS.honoured(
            "metadata.max.age.ms",
            Type.MILLIS,
            300_000L,
            "Metadata is fetched again at this age even if nothing failed. That is how new partitions are found. A connection that has been quiet this long is [kept alive](connections.md#quiet-connections).");
    public static final Setting<Long> METADATA_MAX_IDLE_MS = ROWS.honoured(
            "metadata.max.idle.ms",
            Type.longAtLeast(5_000),
            300_000L,
            "A topic that gets no record for this long is no longer tracked.");
    public static final Setting<String> METADATA_RECOVERY_STRATEGY = ROWS.honoured(
            "metadata.recovery.strategy",
            Type.oneOf("rebootstrap", "none"),
            "rebootstrap",
            "Whether to go back to `bootstrap.servers` when no known broker answers.");
    public static final Setting<Long> METADATA_RECOVERY_REBOOTSTRAP_TRIGGER_MS = ROWS.honoured(
            "metadata.recovery.rebootstrap.trigger.ms",
            Type.MILLIS,
            300_000L,
            "Also go back after asking for metadata in vain for this long.");
    public static final Setting<Boolean> METADATA_CLUSTER_CHECK_ENABLE = ROWS.honoured(
            "metadata.cluster.check.enable",
            Type.BOOLEAN,
            true,
            "A connection carries no record until it has shown the expected cluster and, from Kafka 4.4, node. Only `bootstrap.servers` can lead to [a new cluster](connections.md#the-right-cluster).");
    public static final Setting<Boolean> ALLOW_AUTO_CREATE_TOPICS = ROWS.honoured(
            "allow.auto.create.topics",
            Type.BOOLEAN,
            true,
            "Whether a broker with `auto.create.topics.enable` may create a topic because this producer asks for it. Apache's producer always lets it.");

    static {
        ROWS.honoured(
                "bootstrap.resolve.timeout.ms",
                Type.MILLIS,
                0L,
                "At 0, the adapter's constructor throws if no bootstrap name resolves. Above 0, with a spool, and always in the SDK, names are looked up in the background for as long as it takes.");
        ROWS.alias("metadata.broker.list", BOOTSTRAP_SERVERS);
    }

    private ConnectionSettings() {}
}
