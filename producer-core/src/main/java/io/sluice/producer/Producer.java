package io.sluice.producer;

import java.io.Closeable;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Sends records to Kafka. Every method is safe to call from any thread.
 *
 * <p>Each record gets exactly one outcome: its {@link RecordMetadata}, or a {@link DeliveryException} that says whether
 * it can be in the log. A partition's callbacks run in order, each before its future completes.
 *
 * <p>Nothing blocks inside a callback. There {@code send} acts as {@code trySend} and {@code close} returns without
 * waiting, while {@code flush}, the transaction calls that wait, and waiting on an unfinished future of this producer
 * throw {@link IllegalStateException}.
 *
 * <p>The transaction calls need {@code transactional.id}. They throw {@link IllegalStateException} when called out of
 * turn, and otherwise a {@link TransactionException}, whose class says whether to abort, repeat the call or close.
 *
 * @param <K> the type of keys
 * @param <V> the type of values
 */
public interface Producer<K, V> extends Closeable {
    /** Sends a record with no callback. See {@link #send(ProducerRecord, Callback)}. */
    CompletableFuture<RecordMetadata> send(ProducerRecord<K, V> record);

    /**
     * Hands a record over and returns. It waits only for buffer space and, with a custom partitioner, for a topic's
     * first metadata, up to {@code max.block.ms} in all. A record that is refused completes on the calling thread.
     * Once this returns, the caller may reuse the record's arrays.
     *
     * @return a future that cannot be cancelled; completing it from outside affects that future alone
     * @throws SerializationException if a serializer fails
     * @throws IllegalStateException if the producer is closed, or is transactional and has no open transaction
     * @throws TransactionException if the open transaction can no longer commit
     */
    CompletableFuture<RecordMetadata> send(ProducerRecord<K, V> record, @Nullable Callback callback);

    /** Tries to send a record with no callback. See {@link #trySend(ProducerRecord, Callback)}. */
    CompletableFuture<RecordMetadata> trySend(ProducerRecord<K, V> record);

    /** Like {@link #send(ProducerRecord, Callback)}, but fails the record where that would wait. */
    CompletableFuture<RecordMetadata> trySend(ProducerRecord<K, V> record, @Nullable Callback callback);

    /**
     * Hands a record over without waiting, even if the buffer is full, and says when there is room for the next. This is
     * back-pressure with no blocked thread: send one record, and send the next when the returned future completes.
     *
     * <p>A record that does not fit is accepted on credit, in its place in the order, and is sent like any other. Once
     * all callers together owe as much as {@code buffer.memory}, records fail as {@link Reason#BUFFER_FULL}. A serializer's
     * or partitioner's exception is not thrown, but fails the record as {@link Reason#INVALID_RECORD}.
     *
     * <p>The default, for producers that know nothing of their buffer, calls {@code trySend} and reports room once the
     * record has its outcome.
     *
     * @param callback hears the record's outcome
     * @return a future of room, not of the outcome. It never fails, and is complete already if the record fitted or was
     *     refused. Otherwise its stages run under the rules for callbacks.
     * @throws IllegalStateException if the producer is closed, or is transactional and has no open transaction
     * @throws TransactionException if the open transaction can no longer commit
     */
    default CompletableFuture<Void> sendPaced(ProducerRecord<K, V> record, Callback callback) {
        return trySend(record, callback).handle((metadata, failure) -> null);
    }

    /**
     * Returns a writer for records that are already bytes, which costs no future and no allocation for each.
     *
     * <p>A producer with interceptors or a custom partitioner runs them on a writer's records too, at the cost of {@code
     * send}. They are shown the objects that the stock serializers would have made these bytes from. Under other
     * serializers a partitioner is shown the arrays.
     *
     * @throws IllegalStateException if the producer has interceptors and a serializer that is not one of Sluice's own
     * @throws UnsupportedOperationException if this is another implementation, which has no writer
     */
    default RecordWriter writer(String topic, WriteListener listener) {
        throw new UnsupportedOperationException(getClass().getName() + " has no writer; use send()");
    }

    /**
     * Waits until every record accepted so far has its outcome, its callback has run and its future is complete.
     *
     * @throws InterruptException if the thread is interrupted
     */
    void flush();

    /** Like {@link #flush()}, but gives up after {@code limit} and returns false. The records stay on their way. */
    boolean flush(Duration limit);

    /**
     * Like {@link #flush(Duration)} and, with {@code spool.dir}, then waits until the spool's records have reached Kafka
     * or the dead-letter file, those of earlier runs included. Records that are sent meanwhile are not waited for.
     *
     * @return false if {@code limit} passed first; the records stay on their way
     * @throws SluiceException if the producer has a spool and is closed or fails first; the records stay in the spool
     */
    default boolean awaitBacklog(Duration limit) {
        return flush(limit);
    }

    /**
     * Fails every record that no broker can have received, as {@link Reason#DISCARDED} and {@link
     * Delivery#NOT_WRITTEN}. Records that are in flight or in doubt go on to their own outcomes. When this returns the
     * choice is made, and the callbacks follow.
     *
     * @return how many records were dropped
     */
    long discardUnsent();

    /** Lets a partition take records again after {@code enable.gapless.guarantee} halted it. */
    void resume(TopicPartition partition);

    /** Resumes every partition of a topic. A record that fails before it has a partition halts them all. */
    void resume(String topic);

    /**
     * Asks the cluster for a sign of life, without writing anything.
     *
     * @return a future of the cluster's brokers. It fails with {@link TimeoutException}, naming the last connection
     *     error, after {@code max.block.ms}, and at once if the producer cannot authenticate.
     */
    CompletableFuture<List<Node>> checkHealth();

    /** Answers "why is it stuck?" for each partition that holds records, has an error or is halted. */
    List<PartitionStatus> partitionStatus();

    /**
     * Returns a topic's partitions, waiting up to {@code max.block.ms} if they are not known yet.
     *
     * @throws TimeoutException if they are still unknown by then
     */
    List<PartitionInfo> partitionsFor(String topic);

    /** Returns the producer's live metrics. */
    Map<MetricName, ? extends Metric> metrics();

    /**
     * Returns the id under which this producer pushes metrics to the cluster (KIP-714), waiting up to {@code limit} for it.
     *
     * @return empty if the cluster takes no metrics, or has not answered in time
     * @throws IllegalStateException if {@code enable.metrics.push} is false
     * @throws InterruptException if the thread is interrupted
     */
    default Optional<UUID> clientInstanceId(Duration limit) {
        return Optional.empty();
    }

    /** Claims {@code transactional.id}, which fences older instances and ends what they left open. Call it once. */
    void initTransactions();

    /** Opens a transaction. Every record sent until it ends belongs to it. */
    void beginTransaction();

    /** Commits a consumer group's offsets if, and only if, the open transaction commits. */
    void sendOffsetsToTransaction(Map<TopicPartition, OffsetAndMetadata> offsets, ConsumerGroupMetadata group);

    /** Flushes, then commits the open transaction. It throws if any of the transaction's records failed. */
    void commitTransaction();

    /** Fails the transaction's unsent records and aborts it. */
    void abortTransaction();

    /**
     * Flushes the open transaction, checks that the coordinator still has it open, and returns a token with which this
     * producer or another can end it. From now on it takes no more records, and {@code close} leaves it open.
     *
     * <p>Store the token in the same database transaction as the application's data, and then call {@link
     * #commitPrepared}. The broker aborts the transaction once it is older than {@code transaction.timeout.ms}.
     *
     * @throws AbortableTransactionException if any of its records failed
     * @throws TransactionTimeoutException if it is not prepared yet; repeat the call, or abort
     * @throws UnsupportedOperationException if this is another implementation, which cannot prepare
     */
    default PreparedTransaction prepareTransaction() {
        throw cannotPrepare();
    }

    /**
     * Commits a prepared transaction, or does nothing if it has been committed already. After a crash, call this on
     * the new producer <b>before</b> {@link #initTransactions}, which would abort the transaction.
     *
     * @throws TransactionLostException if the broker timed it out, a newer producer fenced it, or it was aborted
     * @throws TransactionTimeoutException if there is no answer yet; repeat the call
     * @throws IllegalStateException if this producer has another transaction open
     */
    default void commitPrepared(PreparedTransaction transaction) {
        throw cannotPrepare();
    }

    /**
     * Aborts a prepared transaction, or does nothing if it has been aborted already.
     *
     * @throws TransactionTimeoutException if there is no answer yet; repeat the call
     * @throws IllegalStateException if it has been committed, or this producer has another transaction open
     */
    default void abortPrepared(PreparedTransaction transaction) {
        throw cannotPrepare();
    }

    private UnsupportedOperationException cannotPrepare() {
        return new UnsupportedOperationException(getClass().getName() + " has no prepared transactions");
    }

    /**
     * Runs {@code work} in a transaction and commits it. If the work throws or the commit is refused, it aborts and
     * throws that again, with any failure of the abort suppressed.
     *
     * @throws AbortableTransactionException if the transaction could not commit; it has been aborted already
     * @throws TransactionTimeoutException if the commit has no answer yet; repeat {@link #commitTransaction}, not the work
     * @throws FatalTransactionException if the producer can do no more, even if only the abort found that out
     */
    default void inTransaction(Runnable work) {
        beginTransaction();
        try {
            work.run();
        } catch (Throwable failure) {
            abortAfter(failure);
            throw failure;
        }
        try {
            commitTransaction();
        } catch (AbortableTransactionException refused) {
            abortAfter(refused);
            throw refused;
        }
    }

    private void abortAfter(Throwable failure) {
        try {
            abortTransaction();
        } catch (RuntimeException abortFailure) {
            // "Abortable" tells the caller to go on, which a producer that is finished cannot.
            if (failure instanceof AbortableTransactionException && abortFailure instanceof FatalTransactionException) {
                abortFailure.addSuppressed(failure);
                throw abortFailure;
            }
            failure.addSuppressed(abortFailure);
        }
    }

    /** Refuses new records, waits for the outcomes and callbacks of the others, then frees threads and sockets. */
    @Override
    void close();

    /** Like {@link #close()}, but records that have no outcome after {@code limit} fail as {@link Reason#CLOSED}. */
    void close(Duration limit);
}
