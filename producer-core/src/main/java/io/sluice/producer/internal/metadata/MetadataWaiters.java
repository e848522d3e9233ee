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

/** The callers that wait for a topic's metadata, or for any sign of life from the cluster. Sender thread only. */
final class MetadataWaiters {
    /** A question about no topic is a health check, which only a request sent after it can answer. */
    private record Question(
            @Nullable TopicMetadata topic,
            long requestsBefore,
            long deadlineNanos,
            CompletableFuture<List<Node>> answer) {}

    private final long maxBlockNanos;
    private final List<Question> open = new ArrayList<>();

    MetadataWaiters(long maxBlockNanos) {
        this.maxBlockNanos = maxBlockNanos;
    }

    void add(@Nullable TopicMetadata topic, long requestsSent, CompletableFuture<List<Node>> answer, long nowNanos) {
        open.add(new Question(topic, requestsSent, nowNanos + maxBlockNanos, answer));
    }

    boolean isEmpty() {
        return open.isEmpty();
    }

    boolean anyAbout(@Nullable TopicMetadata topic) {
        return !open.isEmpty() && open.stream().anyMatch(question -> Objects.equals(question.topic(), topic));
    }

    /** All wait equally long, so the oldest is due first. */
    long nextDeadlineNanos() {
        return open.isEmpty() ? Long.MAX_VALUE : open.get(0).deadlineNanos();
    }

    /** Answers those whose topic now has routes, and the health checks that this request came after. */
    void answer(long requestNumber, Brokers brokers) {
        if (open.isEmpty()) {
            return;
        }
        List<Node> nodes = brokers.nodes();
        take(question -> question.topic() == null
                        ? question.requestsBefore() < requestNumber
                        : question.topic().queues().routes() != null)
                .forEach(question -> question.answer().complete(nodes));
    }

    void failAbout(TopicMetadata topic, SluiceException cause) {
        take(question -> topic.equals(question.topic()))
                .forEach(question -> question.answer().completeExceptionally(cause));
    }

    void failAll(SluiceException cause) {
        take(question -> true).forEach(question -> question.answer().completeExceptionally(cause));
    }

    void expire(long nowNanos, @Nullable Throwable connectionFailure) {
        if (nextDeadlineNanos() > nowNanos) {
            return;
        }
        for (Question question : take(question -> question.deadlineNanos() <= nowNanos)) {
            TopicMetadata topic = question.topic();
            Throwable cause = connectionFailure != null || topic == null ? connectionFailure : topic.lastError();
            String message = (topic == null ? "No broker answered" : "No metadata came for topic " + topic.name())
                    + " within " + TimeUnit.NANOSECONDS.toMillis(maxBlockNanos) + " ms (max.block.ms)"
                    + (cause == null ? "" : "; last error: " + cause.getMessage());
            question.answer().completeExceptionally(new TimeoutException(message, cause));
        }
    }

    private List<Question> take(Predicate<Question> which) {
        List<Question> taken = open.stream().filter(which).toList();
        open.removeIf(which);
        return taken;
    }
}
