package io.sluice.producer.internal.transaction;

import io.sluice.producer.ConsumerGroupMetadata;
import io.sluice.producer.OffsetAndMetadata;
import io.sluice.producer.TopicPartition;
import io.sluice.producer.TransactionTimeoutException;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** The former name of {@link TransactionManager}, which only the simulation still uses. */
public interface Transactions {
    CompletableFuture<Void> init();

    void begin();

    CompletableFuture<Void> sendOffsets(Map<TopicPartition, OffsetAndMetadata> offsets, ConsumerGroupMetadata group);

    CompletableFuture<Void> commit();

    CompletableFuture<Void> abort();

    TransactionTimeoutException timedOut(CompletableFuture<Void> call);
}
