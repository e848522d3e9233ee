package io.sluice.producer.internal.config;

import java.util.List;

/** What counts as delivered, and how hard to try. */
public final class DeliverySettings {
    static final Section ROWS = new Section("Delivery and transactions");

    /** Read through {@link Settings#acks()}. */
    static final Setting<String> ACKS = ROWS.honoured(
            "acks",
            Type.choice(List.of("all", "-1", "1", "0"), List.of("all", "all", "1", "0")),
            "all",
            "Who must have a record before it counts as sent: every in-sync replica (`all` or -1), the leader (1), or only the socket (0).");
    /** Read through {@link Settings#idempotent()}. */
    static final Setting<Boolean> ENABLE_IDEMPOTENCE = ROWS.honoured(
            "enable.idempotence",
            Type.BOOLEAN,
            true,
            "Numbers the batches, so that retries neither duplicate nor reorder. Unset, `acks` 0 or 1, `retries=0` or more than 5 requests in flight turn it off with a warning; set to true, they are errors.");

    public static final Setting<Boolean> ENABLE_GAPLESS_GUARANTEE = ROWS.honoured(
            "enable.gapless.guarantee",
            Type.BOOLEAN,
            false,
            "Once a record fails, nothing sent later to its partition is written until the application resumes that partition. Needs idempotence.");
    public static final Setting<Long> DELIVERY_TIMEOUT_MS = ROWS.honoured(
            "delivery.timeout.ms",
            Type.MILLIS,
            120_000L,
            "A record has its outcome within this time. It must cover `linger.ms` plus `request.timeout.ms`; whichever of the three is unset [gives way](#settings-that-bound-one-another).");
    public static final Setting<Integer> REQUEST_TIMEOUT_MS = ROWS.honoured(
            "request.timeout.ms",
            Type.intAtLeast(1),
            30_000,
            "How long to wait for a response before dropping the connection and retrying.");
    public static final Setting<Integer> RETRIES = ROWS.honoured(
            "retries",
            Type.intAtLeast(0),
            Integer.MAX_VALUE,
            "How often a batch may be sent again. Prefer to limit `delivery.timeout.ms`.");
    public static final Setting<Long> RETRY_BACKOFF_MS = ROWS.honoured(
            "retry.backoff.ms",
            Type.MILLIS,
            100L,
            "The pause before a first retry. It doubles with each failure, with jitter.");
    public static final Setting<Long> RETRY_BACKOFF_MAX_MS =
            ROWS.honoured("retry.backoff.max.ms", Type.MILLIS, 1_000L, "Where that doubling stops.");
    public static final Setting<Integer> MAX_IN_FLIGHT = ROWS.honoured(
            "max.in.flight.requests.per.connection",
            Type.intAtLeast(1),
            5,
            "The most unanswered requests on one connection; pacing often keeps fewer. At most 5 with idempotence; without it, more than 1 lets a retry reorder records.");
    public static final Setting<Integer> MAX_CONNECTIONS_PER_BROKER = ROWS.honoured(
            "max.connections.per.broker",
            Type.intBetween(1, 64),
            5,
            "The most connections to one broker. Those beyond the first are opened for a backlog, or for partitions that wait for a slow replica, and are closed after 10 seconds without use. Apache's client has one.");
    public static final Setting<String> TRANSACTIONAL_ID = ROWS.honoured(
            "transactional.id",
            Type.TEXT_OR_EMPTY,
            null,
            "Turns transactions on. A new producer with the same id fences the old one. Needs idempotence.");
    public static final Setting<Integer> TRANSACTION_TIMEOUT_MS = ROWS.honoured(
            "transaction.timeout.ms",
            Type.intAtLeast(Integer.MIN_VALUE),
            60_000,
            "The broker aborts a transaction that stays open for longer. With `transactional.id` it must be above 0.");
    public static final Setting<Boolean> TRANSACTIONAL_ID_RENEW_EXPIRED = ROWS.honoured(
            "transactional.id.renew.expired",
            Type.BOOLEAN,
            false,
            "Lets an abort renew a `transactional.id` that has expired, as Apache's client did before 4.0. Off, the producer is fenced, so that a stale instance cannot repeat its successor's work.");

    static {
        ROWS.refused(
                "transaction.two.phase.commit.enable",
                Type.BOOLEAN,
                false,
                "Two-phase commit needs a request version that Kafka 4.4 still marks unstable. Remove the setting.");
        ROWS.alias("request.required.acks", ACKS);
        ROWS.alias("message.timeout.ms", DELIVERY_TIMEOUT_MS);
        ROWS.alias("message.send.max.retries", RETRIES);
        ROWS.alias("max.in.flight", MAX_IN_FLIGHT);
    }

    private DeliverySettings() {}

    /** Whether the producer may risk a resend for the sake of speed: it can neither double a record nor fail one. */
    public static boolean resendsFreely(Settings settings) {
        return settings.idempotent() && settings.get(RETRIES) == Integer.MAX_VALUE;
    }
}
