package io.sluice.producer.internal.pipeline;

import io.sluice.producer.Callback;
import io.sluice.producer.InterruptException;
import io.sluice.producer.PartitionInfo;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.RecordMetadata;
import io.sluice.producer.TopicPartition;
import io.sluice.producer.internal.accumulator.Refusal;
import io.sluice.producer.internal.accumulator.TopicQueues;
import io.sluice.producer.internal.config.MetricSettings;
import io.sluice.producer.internal.config.Plugins;
import io.sluice.producer.internal.config.Settings;
import io.sluice.producer.internal.metrics.ProducerMetrics;
import io.sluice.producer.internal.metrics.Window;
import io.sluice.producer.internal.sender.Environment;
import io.sluice.producer.internal.sender.Sender;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** All the stages of a producer, joined together, with no thread of their own. */
public final class Engine<K, V> {
    private final ProducerMetrics metrics;
    private final Sender sender;
    private final KnownTopics knownTopics;
    private final SendPath<K, V> sendPath;

    public Engine(Settings settings, Plugins<K, V> plugins, Environment world) {
        Window window = new Window(
                settings.nanos(MetricSettings.METRICS_SAMPLE_WINDOW_MS),
                settings.get(MetricSettings.METRICS_NUM_SAMPLES));
        metrics = new ProducerMetrics(settings.clientId(), world.clock()::nanoTime, window);
        sender = new Sender(settings, world, metrics);
        knownTopics = new KnownTopics(sender, metrics, world.clock());
        sendPath = new SendPath<>(settings, plugins, sender, knownTopics, metrics, world.clock());
    }

    public Sender sender() {
        return sender;
    }

    public ProducerMetrics metrics() {
        return metrics;
    }

    /** With no time to wait, this is {@code trySend}. */
    public CompletableFuture<RecordMetadata> send(
            ProducerRecord<K, V> record, @Nullable Callback callback, long maxWaitNanos) {
        return sendPath.send(record, callback, maxWaitNanos);
    }

    public List<PartitionInfo> partitionsFor(String topic) {
        try {
            return knownTopics.await(sender.accumulator().topic(topic)).partitions();
        } catch (Refusal illegal) {
            throw new IllegalArgumentException(
                    "No such topic can exist: " + illegal.failure().explanation(), illegal);
        } catch (InterruptedException interrupted) {
            throw new InterruptException("Interrupted while waiting for metadata", interrupted);
        }
    }

    /** Halts a partition under the gapless guarantee, for a record that failed in the adapter. */
    public void halt(TopicPartition partition) {
        sender.accumulator().halt(partition);
    }

    /** A negative partition stands for the whole topic. */
    public void resume(TopicPartition partition) {
        TopicQueues topic = sender.accumulator().existingTopic(partition.topic());
        if (topic != null) {
            topic.setHalted(partition.partition(), false);
        }
    }
}
