package io.sluice.kafka;

import io.sluice.producer.ConfigException;
import io.sluice.producer.ConsumerGroupMetadata;
import io.sluice.producer.OffsetAndMetadata;
import io.sluice.producer.Partitioner;
import io.sluice.producer.ProducerInterceptor;
import io.sluice.producer.Serializer;
import io.sluice.producer.TopicPartition;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;

/**
 * Turns what was made for Apache's client into what Sluice's own {@link io.sluice.producer.Producer} takes.
 *
 * <pre>{@code
 * var producer = KafkaProducer.builder("localhost:9092").build(new StringSerializer(), FromApache.serializer(json));
 * producer.sendOffsetsToTransaction(FromApache.offsets(polled), FromApache.group(consumer.groupMetadata()));
 * }</pre>
 *
 * <p>The producer closes a plug-in that it is handed, but does not configure it. One that a setting names by its class
 * needs no call here: it is bridged, and configured, whenever kafka-adapter is on the class path.
 */
public final class FromApache {
    private FromApache() {}

    /** The serializer sees the record's headers and may change them, which {@code json::serialize} would not allow. */
    public static <T> Serializer<T> serializer(org.apache.kafka.common.serialization.Serializer<T> serializer) {
        return new SerializerBridge<>(Objects.requireNonNull(serializer, "serializer"));
    }

    /** The interceptor keeps Apache's rules: it is passed over if it throws, and it hears of Apache's exceptions. */
    public static <K, V> ProducerInterceptor<K, V> interceptor(
            org.apache.kafka.clients.producer.ProducerInterceptor<K, V> interceptor) {
        return new ApacheInterceptorBridge<>(Objects.requireNonNull(interceptor, "interceptor"));
    }

    /**
     * The partitioner is given the key and the value, their bytes, and Apache's {@code Cluster}.
     *
     * @throws ConfigException for the two deprecated ones of kafka-clients 3, which would never leave their first partition
     */
    public static Partitioner partitioner(org.apache.kafka.clients.producer.Partitioner partitioner) {
        String name =
                Objects.requireNonNull(partitioner, "partitioner").getClass().getName();
        if (name.equals(ApachePlugins.OLD_DEFAULT) || name.equals(ApachePlugins.OLD_STICKY)) {
            throw new ConfigException(
                    "partitioner.class",
                    name,
                    "it needs onNewBatch, which Sluice never calls. Remove it, as its rules are built in; to spread"
                            + " keyed records too, set partitioner.ignore.keys=true");
        }
        return new PartitionerBridge(partitioner, true);
    }

    /** A consumer's {@code groupMetadata()}, with all that the broker needs to fence a stale member. */
    public static ConsumerGroupMetadata group(org.apache.kafka.clients.consumer.ConsumerGroupMetadata group) {
        return new ConsumerGroupMetadata(
                group.groupId(), group.generationId(), group.memberId(), group.groupInstanceId());
    }

    /** The same offsets, with their leader epochs and metadata. */
    public static Map<TopicPartition, OffsetAndMetadata> offsets(
            Map<org.apache.kafka.common.TopicPartition, org.apache.kafka.clients.consumer.OffsetAndMetadata> offsets) {
        Map<TopicPartition, OffsetAndMetadata> copy = new LinkedHashMap<>();
        offsets.forEach((partition, position) -> copy.put(
                new TopicPartition(partition.topic(), partition.partition()),
                new OffsetAndMetadata(position.offset(), position.leaderEpoch(), position.metadata())));
        return copy;
    }

    /** The offsets to commit once all of these records are processed: in each partition, one past the last. */
    public static Map<TopicPartition, OffsetAndMetadata> offsets(ConsumerRecords<?, ?> polled) {
        Map<TopicPartition, OffsetAndMetadata> next = new LinkedHashMap<>();
        for (org.apache.kafka.common.TopicPartition partition : polled.partitions()) {
            List<? extends ConsumerRecord<?, ?>> records = polled.records(partition);
            if (records.isEmpty()) continue;
            ConsumerRecord<?, ?> last = records.get(records.size() - 1);
            next.put(
                    new TopicPartition(partition.topic(), partition.partition()),
                    new OffsetAndMetadata(last.offset() + 1, last.leaderEpoch(), ""));
        }
        return next;
    }
}
