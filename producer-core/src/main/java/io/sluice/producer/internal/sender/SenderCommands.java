package io.sluice.producer.internal.sender;

import io.sluice.producer.Node;
import io.sluice.producer.PartitionStatus;
import io.sluice.producer.internal.accumulator.RecordAccumulator;
import io.sluice.producer.internal.accumulator.TopicQueues;
import io.sluice.producer.internal.completion.IncompleteBatches;
import io.sluice.producer.internal.completion.RecordFailure;
import io.sluice.producer.internal.memory.MemoryBudget;
import io.sluice.producer.internal.metadata.Metadata;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/** What the application's threads ask of the Sender. Any thread may call, and no call waits. */
public final class SenderCommands {
    private final Mailbox mailbox;
    private final IncompleteBatches incomplete;
    private final MemoryBudget budget;
    private final RecordAccumulator accumulator;
    private final Metadata metadata;
    private final BulkActions bulk;
    private final StatusReport status;
    private final SpoolStage spool;
    private final Shutdown shutdown;

    /** A breakdown can lose a task halfway, so its caller is found here. */
    private final Set<CompletableFuture<?>> unanswered = ConcurrentHashMap.newKeySet();

    public SenderCommands(
            Mailbox mailbox,
            IncompleteBatches incomplete,
            MemoryBudget budget,
            RecordAccumulator accumulator,
            Metadata metadata,
            BulkActions bulk,
            StatusReport status,
            SpoolStage spool,
            Shutdown shutdown) {
        this.mailbox = mailbox;
        this.incomplete = incomplete;
        this.budget = budget;
        this.accumulator = accumulator;
        this.metadata = metadata;
        this.bulk = bulk;
        this.status = status;
        this.spool = spool;
        this.shutdown = shutdown;
    }

    /** Completes when every record accepted so far has had its callback. */
    public CompletableFuture<Void> flush() {
        CompletableFuture<Void> flushed = incomplete.flush();
        if (!flushed.isDone()) {
            mailbox.endLinger();
        }
        return flushed;
    }

    /** Completes when Kafka has all that the spool holds now. It fails if the producer stops first. */
    public CompletableFuture<Void> awaitBacklog() {
        return ask((answer, nowNanos) -> {
            RecordFailure terminal = incomplete.terminalFailure();
            if (terminal == null) {
                spool.awaitBacklog(answer);
            } else {
                answer.completeExceptionally(BulkActions.exceptionFor(terminal));
            }
        });
    }

    /** Refuses new records, and fails those that have no outcome when the limit has passed. */
    public void close(long limitNanos) {
        CompletableFuture<Void> drained = incomplete.close();
        budget.close();
        var unused = drained.thenRun(mailbox::nudge);
        mailbox.post(nowNanos -> shutdown.begin(drained, limitNanos, nowNanos));
        // With no time to wait for an answer, sending what lingers would only put it in doubt.
        if (limitNanos > 0) {
            var unusedFlush = flush();
        }
    }

    /** Completes with the brokers once the topic has the partition or, with no topic, once the cluster answers. */
    public CompletableFuture<List<Node>> awaitMetadata(@Nullable TopicQueues topic, int partition) {
        return ask((answer, nowNanos) -> {
            RecordFailure terminal = incomplete.terminalFailure();
            if (terminal != null) {
                answer.completeExceptionally(BulkActions.exceptionFor(terminal));
            } else if (topic != null && topic.isRetired()) {
                answer.complete(List.of()); // the caller finds no routes there, and looks the topic up again
            } else {
                metadata.addWaiter(topic, partition, answer, nowNanos);
            }
        });
    }

    /** Completes with the number of records dropped. */
    public CompletableFuture<Long> discardUnsent() {
        return this.<Long>ask((answer, nowNanos) -> answer.complete(bulk.discardUnsent(nowNanos)))
                .exceptionally(brokenDown -> 0L);
    }

    public CompletableFuture<List<PartitionStatus>> partitionStatus() {
        return this.<List<PartitionStatus>>ask(
                        (answer, nowNanos) -> answer.complete(status.of(accumulator.topics(), nowNanos)))
                .exceptionally(brokenDown -> List.of());
    }

    void failUnanswered() {
        for (CompletableFuture<?> answer : unanswered) {
            answer.completeExceptionally(BulkActions.exceptionFor(Breakdown.failureFor(mailbox.breakdownCause())));
        }
    }

    @SuppressWarnings("CollectionUndefinedEquality") // futures are compared by identity
    private <T> CompletableFuture<T> ask(ObjLongConsumer<CompletableFuture<T>> task) {
        CompletableFuture<T> answer = new CompletableFuture<>();
        var unused = answer.whenComplete((result, failure) -> unanswered.remove(answer));
        unanswered.add(answer);
        mailbox.post(nowNanos -> task.accept(answer, nowNanos));
        if (mailbox.isBroken()) {
            failUnanswered();
        }
        return answer;
    }
}
