package io.sluice.differential;

import io.sluice.broker.Api;
import io.sluice.differential.TestCluster.Stored;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntUnaryOperator;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.jspecify.annotations.Nullable;

/** What one producer made of a story: what it told the application, and what the logs held. */
final class StoryResult {
    /** One record. */
    static final class RecordResult {
        final int id;
        final String topic;
        final boolean hasKey;
        final boolean namesPartition;
        final @Nullable Long timestamp;

        /** The partition that its key or the story's partitioner gives it, for a number of partitions. */
        IntUnaryOperator rule = count -> -1;

        final CompletableFuture<RecordMetadata> outcome = new CompletableFuture<>();
        final List<Stored> copies = new ArrayList<>(1);

        /** Whether {@code send} was called, and returned. */
        boolean accepted;

        /** How long {@code send} took to return. */
        long sendMillis;

        /** From the start of {@code send} to the outcome. */
        volatile long outcomeMillis = Long.MAX_VALUE / 4;

        /** Whether {@code send} itself failed the record: it ran the callback, and returned a future that was done. */
        boolean failedInSend;

        RecordResult(int id, String topic, boolean hasKey, boolean namesPartition, @Nullable Long timestamp) {
            this.id = id;
            this.topic = topic;
            this.hasKey = hasKey;
            this.namesPartition = namesPartition;
            this.timestamp = timestamp;
        }

        boolean isAcknowledged() {
            return outcome.isDone() && !outcome.isCompletedExceptionally();
        }

        boolean isDelivered() {
            return isAcknowledged() && !copies.isEmpty();
        }

        @Nullable
        Throwable failure() {
            return outcome.handle((metadata, failure) -> failure).getNow(null);
        }
    }

    /** One round. */
    static final class RoundResult {
        final List<RecordResult> records = new ArrayList<>();
        final Map<Api, Long> requests = new EnumMap<>(Api.class);

        /** To the last outcome, from the end of the last timed fault, or else from the start of the round. */
        long recoveryMillis;

        /** To the last outcome, from the start of the round. */
        long totalMillis;

        /** See {@link Strikes}. */
        long struckMillis;

        Map<String, Integer> partitionCounts = Map.of();
        boolean finished;
        boolean committed;
        boolean aborted;

        /** The first exception from a call other than {@code send}. */
        @Nullable
        RuntimeException thrown;

        /** Whether a transaction was committed with every record that had been acknowledged. */
        boolean committedWhole() {
            return committed && records.stream().noneMatch(record -> record.isAcknowledged() && !record.isDelivered());
        }

        long delivered() {
            return records.stream().filter(RecordResult::isDelivered).count();
        }

        @Override
        public String toString() {
            Map<String, Integer> failures = new TreeMap<>();
            for (RecordResult record : records) {
                Throwable failure = record.failure();
                if (failure != null) failures.merge(failure.getClass().getSimpleName(), 1, Integer::sum);
            }
            return "delivered %d of %d, %d ms, requests %s"
                            .formatted(delivered(), records.size(), recoveryMillis, requests)
                    + (finished ? "" : ", ran out of time")
                    + (failures.isEmpty() ? "" : ", failures " + failures)
                    + (thrown == null ? "" : ", threw " + thrown);
        }
    }

    /** Fewer than the story has, if the run was cut short. */
    final List<RoundResult> rounds = new ArrayList<>();

    /** Every record, at the index of its id. */
    final List<RecordResult> records = new ArrayList<>();

    List<Stored> logs = List.of();
    List<Api> requestsToForeignCluster = List.of();

    /** Where the run was when its time ran out, if it did. */
    @Nullable
    volatile String stuckAt;

    long delivered() {
        return rounds.stream().mapToLong(RoundResult::delivered).sum();
    }

    /** How many rounds the producer got through. */
    int finishedRounds() {
        return (int) rounds.stream().filter(round -> round.finished).count();
    }

    String describeRound(int index) {
        return index < rounds.size() ? rounds.get(index).toString() : "not reached";
    }
}
