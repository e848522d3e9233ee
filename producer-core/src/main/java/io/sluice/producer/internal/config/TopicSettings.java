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
 * @param lingerIsAdaptive true when {@code linger.ms} is unset
 * @param level the level of {@code codec}, or 0 if it has none
 * @param keyPartitions how many partitions keys are spread over; 0 for all
 */
public record TopicSettings(
        int batchBytes,
        long lingerNanos,
        boolean lingerIsAdaptive,
        Codec codec,
        int level,
        long deliveryTimeoutNanos,
        int keyPartitions,
        Spooling spooling) {

    /** Which of the topic's records go to the spool, if there is one. */
    public enum Spooling {
        /** All but those that the adapter knows a framework to wait for. */
        BY_DEFAULT,
        ALWAYS,
        NEVER
    }

    static TopicSettings of(Values values) {
        Codec codec = availableCodec(values);
        return new TopicSettings(
                batchBytes(values),
                Settings.toNanos(lingerMillis(values)),
                !values.isSet(LINGER_MS),
                codec,
                level(values, codec),
                deliveryTimeoutNanos(values),
                keyPartitions(values),
                spooling(values));
    }

    private static Spooling spooling(Values values) {
        Boolean bypass = values.orNull(SpoolSettings.SPOOL_BYPASS);
        return bypass == null ? Spooling.BY_DEFAULT : bypass ? Spooling.NEVER : Spooling.ALWAYS;
    }

    /** With {@code acks=0} a batch over the topic's limit is lost unheard, so unset it is no larger than Apache's. */
    private static int batchBytes(Values values) {
        boolean unanswered =
                !values.isSet(BATCH_SIZE) && values.get(DeliverySettings.ACKS).equals("0");
        return unanswered ? 16_384 : values.get(BATCH_SIZE);
    }

    private static Codec availableCodec(Values values) {
        Codec codec = values.get(BatchSettings.COMPRESSION_TYPE);
        try {
            codec.checkAvailable();
        } catch (RuntimeException e) {
            values.refuse(new ConfigException(
                    values.keyOf(BatchSettings.COMPRESSION_TYPE) + " cannot be used: " + e.getMessage(), e));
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

    /** Unset, it takes no more than what a set delivery timeout leaves over. */
    private static long lingerMillis(Values values) {
        long millis = values.get(LINGER_MS);
        if (values.isSet(LINGER_MS) || !values.isSet(DELIVERY_TIMEOUT_MS)) return millis;
        long deliveryMillis = values.get(DELIVERY_TIMEOUT_MS);
        long spareMillis =
                values.isSet(REQUEST_TIMEOUT_MS) ? deliveryMillis - values.get(REQUEST_TIMEOUT_MS) : deliveryMillis / 2;
        return Math.max(0, Math.min(millis, spareMillis));
    }

    private static long deliveryTimeoutNanos(Values values) {
        long millis = values.get(DELIVERY_TIMEOUT_MS);
        long lingerMillis = Math.min(lingerMillis(values), Settings.FOREVER_MILLIS);
        int requestMillis = values.get(REQUEST_TIMEOUT_MS);
        if (!values.isSet(DELIVERY_TIMEOUT_MS)) return Settings.toNanos(Math.max(millis, lingerMillis + requestMillis));
        long neededMillis = lingerMillis + (values.isSet(REQUEST_TIMEOUT_MS) ? requestMillis : 1);
        // Users of Apache's client write Integer.MAX_VALUE for "no limit", whatever the other two are.
        if (millis < Math.min(neededMillis, Integer.MAX_VALUE)) {
            values.refuse(new ConfigException(values.keyOf(DELIVERY_TIMEOUT_MS), millis, whatItMustCover(values)));
        }
        return Settings.toNanos(millis);
    }

    /** Names only settings that the user gave. */
    private static String whatItMustCover(Values values) {
        String linger = "%s (%d)".formatted(values.keyOf(LINGER_MS), values.get(LINGER_MS));
        if (!values.isSet(REQUEST_TIMEOUT_MS)) {
            return values.isSet(LINGER_MS)
                    ? "it must be above " + linger + "; raise it or lower that"
                    : "it must be above 0; for no limit write " + Integer.MAX_VALUE;
        }
        return "it must be at least %srequest.timeout.ms (%d); raise it, or remove request.timeout.ms"
                .formatted(values.isSet(LINGER_MS) ? linger + " plus " : "", values.get(REQUEST_TIMEOUT_MS));
    }

    private static int keyPartitions(Values values) {
        int count = values.get(KEY_PARTITIONS);
        if (count > 0 && (values.isSet(PARTITIONER_CLASS) || values.get(PARTITIONER_IGNORE_KEYS))) {
            values.refuse(new ConfigException(
                    values.keyOf(KEY_PARTITIONS),
                    count,
                    "keys are not hashed under partitioner.class or partitioner.ignore.keys; remove one or the other"));
        }
        return count;
    }
}
