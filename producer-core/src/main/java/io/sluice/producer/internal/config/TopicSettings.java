package io.sluice.producer.internal.config;

import static io.sluice.producer.internal.config.BatchSettings.BATCH_SIZE;
import static io.sluice.producer.internal.config.BatchSettings.LINGER_MS;
import static io.sluice.producer.internal.config.DeliverySettings.DELIVERY_TIMEOUT_MS;
import static io.sluice.producer.internal.config.DeliverySettings.REQUEST_TIMEOUT_MS;
import static io.sluice.producer.internal.config.RoutingSettings.KEY_PARTITIONS;
import static io.sluice.producer.internal.config.RoutingSettings.PARTITIONER_CLASS;
import static io.sluice.producer.internal.config.RoutingSettings.PARTITIONER_IGNORE_KEYS;

import io.sluice.compression.internal.Codec;
import io.sluice.producer.ConfigException;

/**
 * The settings in force for one topic.
 *
 * @param lingerEndsOnWait true when {@code linger.ms} is unset
 * @param level the level of {@code codec}, or 0 if it has none
 * @param keyPartitions how many partitions keys are spread over; 0 for all
 */
public record TopicSettings(
        int batchBytes,
        long lingerNanos,
        boolean lingerEndsOnWait,
        Codec codec,
        int level,
        long deliveryTimeoutNanos,
        int keyPartitions) {

    static TopicSettings of(Values values) {
        Codec codec = availableCodec(values);
        return new TopicSettings(
                values.get(BATCH_SIZE),
                Settings.toNanos(values.get(LINGER_MS)),
                !values.isSet(LINGER_MS),
                codec,
                level(values, codec),
                deliveryTimeoutNanos(values),
                keyPartitions(values));
    }

    private static Codec availableCodec(Values values) {
        Codec codec = values.get(BatchSettings.COMPRESSION_TYPE);
        try {
            codec.checkAvailable();
        } catch (RuntimeException e) {
            throw new ConfigException(
                    values.keyOf(BatchSettings.COMPRESSION_TYPE) + " cannot be used: " + e.getMessage(), e);
        }
        return codec;
    }

    private static int level(Values values, Codec codec) {
        return switch (codec) {
            case NONE, SNAPPY -> 0;
            case GZIP -> values.get(BatchSettings.COMPRESSION_GZIP_LEVEL);
            case LZ4 -> values.get(BatchSettings.COMPRESSION_LZ4_LEVEL);
            case ZSTD -> values.get(BatchSettings.COMPRESSION_ZSTD_LEVEL);
        };
    }

    private static long deliveryTimeoutNanos(Values values) {
        long millis = values.get(DELIVERY_TIMEOUT_MS);
        long oneAttemptMillis =
                Math.min(values.get(LINGER_MS), Settings.FOREVER_MILLIS) + values.get(REQUEST_TIMEOUT_MS);
        if (!values.isSet(DELIVERY_TIMEOUT_MS)) return Settings.toNanos(Math.max(millis, oneAttemptMillis));
        // Users of Apache's client write Integer.MAX_VALUE for "no limit", whatever the other two are.
        if (millis < Math.min(oneAttemptMillis, Integer.MAX_VALUE)) {
            throw new ConfigException(
                    values.keyOf(DELIVERY_TIMEOUT_MS),
                    millis,
                    "it must be at least %s (%d) plus request.timeout.ms (%d); raise it or lower those"
                            .formatted(values.keyOf(LINGER_MS), values.get(LINGER_MS), values.get(REQUEST_TIMEOUT_MS)));
        }
        return Settings.toNanos(millis);
    }

    private static int keyPartitions(Values values) {
        int count = values.get(KEY_PARTITIONS);
        if (count > 0 && (values.isSet(PARTITIONER_CLASS) || values.get(PARTITIONER_IGNORE_KEYS))) {
            throw new ConfigException(
                    values.keyOf(KEY_PARTITIONS),
                    count,
                    "keys are not hashed under partitioner.class or partitioner.ignore.keys; remove one or the other");
        }
        return count;
    }
}
