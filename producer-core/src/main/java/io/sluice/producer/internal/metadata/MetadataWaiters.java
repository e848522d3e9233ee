package io.sluice.producer.internal.metadata;

import io.sluice.producer.Node;
import io.sluice.producer.SluiceException;
import io.sluice.producer.TimeoutException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The callers that wait for a topic's metadata, or for any answer from the cluster. Sender thread only. */
final class MetadataWaiters {
    /** A waiter for no topic is a health check, which only a request sent after it can answer. */
    private record Waiter(
            @Nullable TopicMetadata topic,
            int partition,
            long requestsBefore,
            long deadlineNanos,
            CompletableFuture<List<Node>> answer) {}

    private final long maxBlockNanos;
    private final List<Waiter> open = new ArrayList<>();

    MetadataWaiters(long maxBlockNanos) {
        this.maxBlockNanos = maxBlockNanos;
    }

    void add(
            @Nullable TopicMetadata topic,
            int partition,
            long requestsSent,
            CompletableFuture<List<Node>> answer,
            long nowNanos) {
        open.add(new Waiter(topic, partition, requestsSent, nowNanos + maxBlockNanos, answer));
    }

    boolean isEmpty() {
        return open.isEmpty();
    }

    boolean anyFor(@Nullable TopicMetadata topic) {
        return !open.isEmpty() && open.stream().anyMatch(waiter -> Objects.equals(waiter.topic(), topic));
    }

    /** All wait equally long, so the oldest is due first. */
    long nextDeadlineNanos() {
        return open.isEmpty() ? Long.MAX_VALUE : open.get(0).deadlineNanos();
    }

    /** Answers those whose topic now has their partition, and the health checks that this request came after. */
    void answer(long requestNumber, Brokers brokers) {
        if (open.isEmpty()) {
            return;
        }
        List<Node> nodes = brokers.nodes();
        take(waiter -> waiter.topic() == null
                        ? waiter.requestsBefore() < requestNumber
                        : waiter.topic().queues().hasPartition(waiter.partition()))
                .forEach(waiter -> waiter.answer().complete(nodes));
    }

    void failFor(TopicMetadata topic, SluiceException cause) {
        take(waiter -> topic.equals(waiter.topic()))
                .forEach(waiter -> waiter.answer().completeExceptionally(cause));
    }

    void failAll(SluiceException cause) {
        take(waiter -> true).forEach(waiter -> waiter.answer().completeExceptionally(cause));
    }

    void expire(long nowNanos, Brokers brokers) {
        if (nextDeadlineNanos() > nowNanos) {
            return;
        }
        for (Waiter waiter : take(waiter -> waiter.deadlineNanos() <= nowNanos)) {
            TopicMetadata topic = waiter.topic();
            Throwable topicError = topic == null ? null : topic.lastError();
            Throwable cause = brokers.lastFailure();
            if (cause == null || (topicError != null && brokers.anyIsConnected())) {
                cause = topicError;
            }
            String unanswered = brokers.throttle() == null ? "No broker answered" : "A throttle did not end";
            String message = (topic == null ? unanswered : describeMissing(topic, waiter.partition()))
                    + " within " + TimeUnit.NANOSECONDS.toMillis(maxBlockNanos) + " ms (max.block.ms)"
                    + (cause == null ? "" : "; last error: " + cause.getMessage());
            waiter.answer().completeExceptionally(new TimeoutException(message, cause));
        }
    }

    private static String describeMissing(TopicMetadata topic, int partition) {
        return topic.queues().hasPartition(0)
                ? "Topic " + topic.name() + ", whose partitions are numbered 0 to " + (topic.partitionCount() - 1)
                        + ", did not get a partition " + partition
                : "No metadata came for topic " + topic.name();
    }

    private List<Waiter> take(Predicate<Waiter> which) {
        List<Waiter> taken = open.stream().filter(which).toList();
        open.removeIf(which);
        return taken;
    }
}
