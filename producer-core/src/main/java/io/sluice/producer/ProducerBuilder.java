package io.sluice.producer;

import io.sluice.producer.internal.config.Plugins;
import io.sluice.producer.internal.config.Settings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;

/**
 * Builds a producer from typed values. Each method stands for a setting in {@code docs/configuration.md}; a later call
 * replaces an earlier one. Nothing is checked or started until the producer is built. Durations are rounded up to whole
 * milliseconds. Not thread-safe.
 */
public final class ProducerBuilder {
    /** Who must have a record before it counts as sent. */
    public enum Acks {
        /** Nobody: it has been written to the socket. */
        NONE("0"),
        /** The partition's leader, which may die before it is copied. */
        LEADER("1"),
        /** Every in-sync replica. */
        ALL("all");

        private final String value;

        Acks(String value) {
            this.value = value;
        }
    }

    /** The codecs for batches. */
    public enum Compression {
        NONE,
        GZIP,
        SNAPPY,
        LZ4,
        ZSTD
    }

    private static final Duration LONGEST = Duration.ofMillis(Long.MAX_VALUE);

    private final Map<String, Object> settings = new LinkedHashMap<>();
    private final List<Object> interceptors = new ArrayList<>();

    ProducerBuilder(String bootstrapServers) {
        set("bootstrap.servers", bootstrapServers);
    }

    /** Sets any setting by its name, or a key of a plug-in's own. */
    public ProducerBuilder set(String name, Object value) {
        settings.put(name, Objects.requireNonNull(value, name));
        return this;
    }

    /** Sets all of these, such as those from {@link ProducerConfig#load}. */
    public ProducerBuilder setAll(Properties properties) {
        settings.putAll(Settings.toMap(properties));
        return this;
    }

    /** Sets {@code client.id}. */
    public ProducerBuilder clientId(String id) {
        return set("client.id", id);
    }

    /** Sets {@code allow.auto.create.topics}. */
    public ProducerBuilder allowAutoCreateTopics(boolean allowed) {
        return set("allow.auto.create.topics", allowed);
    }

    /** Sets {@code acks}. Anything but {@code ALL} turns idempotence off. */
    public ProducerBuilder acks(Acks acks) {
        return set("acks", acks.value);
    }

    /** Sets {@code enable.idempotence}. */
    public ProducerBuilder idempotence(boolean enabled) {
        return set("enable.idempotence", enabled);
    }

    /** Sets {@code enable.gapless.guarantee}. */
    public ProducerBuilder gaplessGuarantee(boolean enabled) {
        return set("enable.gapless.guarantee", enabled);
    }

    /** Sets {@code delivery.timeout.ms}. */
    public ProducerBuilder deliveryTimeout(Duration limit) {
        return set("delivery.timeout.ms", millis(limit));
    }

    /** Sets {@code request.timeout.ms}. */
    public ProducerBuilder requestTimeout(Duration limit) {
        return set("request.timeout.ms", millis(limit));
    }

    /** Sets {@code retries}. */
    public ProducerBuilder retries(int count) {
        return set("retries", count);
    }

    /** Sets {@code retry.backoff.ms}. */
    public ProducerBuilder retryBackoff(Duration firstPause) {
        return set("retry.backoff.ms", millis(firstPause));
    }

    /** Sets {@code max.in.flight.requests.per.connection}. */
    public ProducerBuilder maxInFlight(int requests) {
        return set("max.in.flight.requests.per.connection", requests);
    }

    /** Sets {@code transactional.id}. */
    public ProducerBuilder transactionalId(String id) {
        return set("transactional.id", id);
    }

    /** Sets {@code transaction.timeout.ms}. */
    public ProducerBuilder transactionTimeout(Duration limit) {
        return set("transaction.timeout.ms", millis(limit));
    }

    /** Sets {@code batch.size}. */
    public ProducerBuilder batchSize(int bytes) {
        return set("batch.size", bytes);
    }

    /** Sets {@code linger.ms}. */
    public ProducerBuilder linger(Duration linger) {
        return set("linger.ms", millis(linger));
    }

    /** Sets {@code buffer.memory}. */
    public ProducerBuilder bufferMemory(long bytes) {
        return set("buffer.memory", bytes);
    }

    /** Sets {@code spool.dir}: a record succeeds once it is in this directory, and outlives an outage and a crash. */
    public ProducerBuilder spool(Path directory) {
        return set("spool.dir", directory.toString());
    }

    /** Sets {@code spool.max.bytes}. */
    public ProducerBuilder spoolMaxBytes(long bytes) {
        return set("spool.max.bytes", bytes);
    }

    /** Sets {@code spool.sync} to {@code always}, or else to {@code periodic}. */
    public ProducerBuilder spoolSyncAlways(boolean always) {
        return set("spool.sync", always ? "always" : "periodic");
    }

    /** Sets {@code max.block.ms}. */
    public ProducerBuilder maxBlock(Duration limit) {
        return set("max.block.ms", millis(limit));
    }

    /** Sets {@code max.request.size}. */
    public ProducerBuilder maxRequestSize(int bytes) {
        return set("max.request.size", bytes);
    }

    /** Sets {@code compression.type}. */
    public ProducerBuilder compression(Compression codec) {
        return set("compression.type", nameOf(codec));
    }

    /** Sets {@code compression.type} and that codec's level. Only gzip, lz4 and zstd have levels. */
    public ProducerBuilder compression(Compression codec, int level) {
        return set(levelSetting(codec), level).compression(codec);
    }

    /** Sets {@code key.partitions}. */
    public ProducerBuilder keyPartitions(int count) {
        return set("key.partitions", count);
    }

    /** Sets {@code new.partition.delay.ms}. */
    public ProducerBuilder newPartitionDelay(Duration delay) {
        return set("new.partition.delay.ms", millis(delay));
    }

    /** Sets {@code partitioner.class} to an instance, which is closed with the producer. */
    public ProducerBuilder partitioner(Partitioner partitioner) {
        return set("partitioner.class", partitioner);
    }

    /** Adds an interceptor after those already added or named in {@code interceptor.classes}. It is closed with the producer. */
    public ProducerBuilder interceptor(ProducerInterceptor<?, ?> interceptor) {
        interceptors.add(Objects.requireNonNull(interceptor, "interceptor"));
        return this;
    }

    /** Sets {@code ssl.context}, which replaces the key and trust stores. */
    public ProducerBuilder sslContext(SSLContext context) {
        return set("ssl.context", context);
    }

    /** Sets {@code sasl.oauthbearer.token.supplier}. */
    public ProducerBuilder oauthTokenSupplier(Supplier<String> tokens) {
        return set("sasl.oauthbearer.token.supplier", tokens);
    }

    /** Sets {@code sasl.mechanism.class}. The producer closes the mechanism, but does not configure it. */
    public ProducerBuilder saslMechanism(SaslMechanism mechanism) {
        return set("sasl.mechanism.class", mechanism);
    }

    /** Overrides settings for one topic. */
    public ProducerBuilder topic(String name, Consumer<TopicOverrides> overrides) {
        overrides.accept(new TopicOverrides(name));
        return this;
    }

    /** Makes the producer. It closes the serializers, but does not configure them. */
    public <K, V> KafkaProducer<K, V> build(Serializer<K> keySerializer, Serializer<V> valueSerializer) {
        return new KafkaProducer<>(toMap(), keySerializer, valueSerializer);
    }

    Map<String, Object> toMap() {
        Map<String, Object> all = new LinkedHashMap<>(settings);
        if (!interceptors.isEmpty()) {
            all.put("interceptor.classes", Plugins.concatenate(all.get("interceptor.classes"), interceptors));
        }
        return all;
    }

    private static long millis(Duration duration) {
        if (duration.isNegative()) throw new ConfigException("A duration cannot be negative, but this is " + duration);
        return duration.compareTo(LONGEST) >= 0
                ? Long.MAX_VALUE
                : duration.plusNanos(999_999).toMillis();
    }

    private static String nameOf(Compression codec) {
        return codec.name().toLowerCase(Locale.ROOT);
    }

    private static String levelSetting(Compression codec) {
        return switch (codec) {
            case GZIP, LZ4, ZSTD -> "compression." + nameOf(codec) + ".level";
            case NONE, SNAPPY ->
                throw new ConfigException("compression.type", nameOf(codec), "it has no levels; leave the level out");
        };
    }

    /** The settings that can differ from topic to topic. Each method acts like the builder's of the same name. */
    public final class TopicOverrides {
        private final String topic;

        private TopicOverrides(String topic) {
            this.topic = Objects.requireNonNull(topic, "topic");
        }

        public TopicOverrides batchSize(int bytes) {
            return override("batch.size", bytes);
        }

        public TopicOverrides linger(Duration linger) {
            return override("linger.ms", millis(linger));
        }

        public TopicOverrides compression(Compression codec) {
            return override("compression.type", nameOf(codec));
        }

        public TopicOverrides compression(Compression codec, int level) {
            return override(levelSetting(codec), level).compression(codec);
        }

        public TopicOverrides deliveryTimeout(Duration limit) {
            return override("delivery.timeout.ms", millis(limit));
        }

        public TopicOverrides keyPartitions(int count) {
            return override("key.partitions", count);
        }

        private TopicOverrides override(String name, Object value) {
            set("topic." + topic + "." + name, value);
            return this;
        }
    }
}
