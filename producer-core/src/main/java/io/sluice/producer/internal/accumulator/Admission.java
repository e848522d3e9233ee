package io.sluice.producer.internal.accumulator;

import io.sluice.producer.DeliveryException;
import io.sluice.producer.Reason;
import io.sluice.producer.TopicPartition;
import io.sluice.producer.internal.completion.IncompleteBatches;
import io.sluice.producer.internal.completion.Recipient;
import io.sluice.producer.internal.completion.RecordFailure;
import io.sluice.producer.internal.config.DeliverySettings;
import io.sluice.producer.internal.config.Settings;
import io.sluice.producer.internal.metrics.ProducerMetrics;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Checks that the producer may take records, and fails those that it refuses, for {@code send} and writers alike. */
public final class Admission {
    private final QueueContext context;
    private final IncompleteBatches incomplete;
    private final RecordAccumulator accumulator;
    private final @Nullable Consumer<DeliveryException> spoilTransaction;
    private final ProducerMetrics metrics;
    private final boolean gapless;

    /** {@code spoilTransaction} is null if the producer has no transactions. */
    public Admission(
            Settings settings,
            QueueContext context,
            RecordAccumulator accumulator,
            @Nullable Consumer<DeliveryException> spoilTransaction,
            ProducerMetrics metrics) {
        this.context = context;
        this.incomplete = context.incomplete();
        this.accumulator = accumulator;
        this.spoilTransaction = spoilTransaction;
        this.metrics = metrics;
        this.gapless = settings.get(DeliverySettings.ENABLE_GAPLESS_GUARANTEE);
    }

    /** Throws if the producer is closed, or needs a transaction and has none open. */
    public void checkMaySend() {
        if (incomplete.isClosed()) {
            throw new IllegalStateException("The producer is closed; make a new one to send more");
        }
        if (spoilTransaction != null) {
            context.transactionCheck().run();
        }
    }

    /** Gives a record that was not accepted its outcome. */
    public void refuse(String topicName, Recipient recipient, Refusal refusal) {
        RecordFailure failure = refusal.failure();
        TopicPartition partition = new TopicPartition(topicName, refusal.partition());
        boolean leavesGap = failure.reason() != Reason.FILTERED; // a filter means to leave records out
        // A record that has no partition yet may belong to any, so it halts them all.
        if (leavesGap && gapless && (failure.reason() != Reason.PARTITION_HALTED || partition.partition() < 0)) {
            accumulator.halt(partition);
        }
        if (leavesGap && spoilTransaction != null) {
            spoilTransaction.accept(failure.toException(recipient.describe(partition)));
        }
        TopicQueues topic = accumulator.existingTopic(topicName);
        if (topic == null || topic.routes() == null) {
            metrics.failed(failure.reason(), 1, context.clock().nanoTime());
        } else {
            metrics.topic(topicName).failed(failure.reason(), 1, context.clock().nanoTime());
        }
        context.callbacks().refuse(recipient, partition, failure);
    }
}
