package io.sluice.producer.internal.config;

import static io.sluice.producer.internal.config.DeliverySettings.ACKS;
import static io.sluice.producer.internal.config.DeliverySettings.ENABLE_GAPLESS_GUARANTEE;
import static io.sluice.producer.internal.config.DeliverySettings.ENABLE_IDEMPOTENCE;
import static io.sluice.producer.internal.config.DeliverySettings.MAX_IN_FLIGHT;
import static io.sluice.producer.internal.config.DeliverySettings.RETRIES;
import static io.sluice.producer.internal.config.DeliverySettings.TRANSACTIONAL_ID;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.producer.ConfigException;
import org.jspecify.annotations.Nullable;

/** The rules that span several settings. */
final class CrossChecks {
    /** A broker remembers this many batches per producer and partition. */
    private static final int MAX_IDEMPOTENT_IN_FLIGHT = 5;
    /** Ids travel behind a 16-bit length. This leaves room for the prefix of a generated client id. */
    private static final int MAX_ID_BYTES = 32_000;

    private CrossChecks() {}

    /** Names the setting that turns idempotence off, or returns null if it is on. */
    static @Nullable String idempotenceObstacle(Values values) {
        if (!values.get(ENABLE_IDEMPOTENCE)) return "enable.idempotence=false";
        if (!values.get(ACKS).equals("all")) return values.keyOf(ACKS) + "=" + values.get(ACKS);
        if (values.get(RETRIES) == 0) return values.keyOf(RETRIES) + "=0";
        if (values.get(MAX_IN_FLIGHT) > MAX_IDEMPOTENT_IN_FLIGHT) {
            return values.keyOf(MAX_IN_FLIGHT) + "=" + values.get(MAX_IN_FLIGHT);
        }
        return null;
    }

    static void check(Values values) {
        checkIdempotence(values);
        checkId(values, ConnectionSettings.CLIENT_ID);
        checkId(values, TRANSACTIONAL_ID);
        int transactionMillis = values.get(DeliverySettings.TRANSACTION_TIMEOUT_MS);
        if (values.isSet(TRANSACTIONAL_ID) && transactionMillis <= 0) {
            values.refuse(new ConfigException(
                    "transaction.timeout.ms", transactionMillis, "with transactional.id it must be above 0"));
        }
        if (values.get(RoutingSettings.PARTITIONER_RACK_AWARE) && !values.isSet(RoutingSettings.CLIENT_RACK)) {
            values.refuse(new ConfigException(
                    "partitioner.rack.aware=true needs client.rack; set it to this machine's rack"));
        }
        for (Object reporter : values.get(MetricSettings.METRIC_REPORTERS)) {
            if (!Values.nameOrSelf(reporter).equals(MetricSettings.JMX_REPORTER)) {
                values.refuse(Plugins.needsAdapter("metric.reporters", reporter));
            }
        }
    }

    private static void checkIdempotence(Values values) {
        String obstacle = idempotenceObstacle(values);
        if (obstacle == null) return;
        if (values.isSet(TRANSACTIONAL_ID)) {
            values.refuse(needsIdempotence("transactional.id", obstacle));
        } else if (values.get(ENABLE_GAPLESS_GUARANTEE)) {
            values.refuse(needsIdempotence("enable.gapless.guarantee=true", obstacle));
        } else if (values.isSet(ENABLE_IDEMPOTENCE) && values.get(ENABLE_IDEMPOTENCE)) {
            values.refuse(new ConfigException(
                    "enable.idempotence=true needs acks=all, retries above 0 and at most 5 requests in flight, but "
                            + obstacle + "; remove one of the two"));
        }
    }

    private static ConfigException needsIdempotence(String feature, String obstacle) {
        return new ConfigException(
                feature + " needs idempotence, which " + obstacle + " turns off; remove one of the two");
    }

    private static void checkId(Values values, Setting<String> setting) {
        String id = values.orNull(setting);
        if (id != null && (id.isEmpty() || id.getBytes(UTF_8).length > MAX_ID_BYTES)) {
            values.refuse(new ConfigException(
                    setting.name(), Printable.of(id), "expected 1 to 32000 bytes of text, or no such setting"));
        }
    }
}
