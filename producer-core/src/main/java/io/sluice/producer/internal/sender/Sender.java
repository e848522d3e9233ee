package io.sluice.producer.internal.sender;

import io.sluice.idempotence.internal.sequence.SequencingRules;
import io.sluice.producer.Node;
import io.sluice.producer.PartitionStatus;
import io.sluice.producer.Reason;
import io.sluice.producer.SluiceException;
import io.sluice.producer.internal.accumulator.BatchPreparer;
import io.sluice.producer.internal.accumulator.PartitionQueue;
import io.sluice.producer.internal.accumulator.QueueContext;
import io.sluice.producer.internal.accumulator.RecordAccumulator;
import io.sluice.producer.internal.accumulator.SenderSignals;
import io.sluice.producer.internal.accumulator.TopicQueues;
import io.sluice.producer.internal.completion.Callbacks;
import io.sluice.producer.internal.completion.IncompleteBatches;
import io.sluice.producer.internal.completion.RecordFailure;
import io.sluice.producer.internal.config.BatchSettings;
import io.sluice.producer.internal.config.DeliverySettings;
import io.sluice.producer.internal.config.RoutingSettings;
import io.sluice.producer.internal.config.Settings;
import io.sluice.producer.internal.connection.ConnectionFailure;
import io.sluice.producer.internal.connection.Connector;
import io.sluice.producer.internal.memory.ChunkPool;
import io.sluice.producer.internal.memory.MemoryBudget;
import io.sluice.producer.internal.metadata.Backoff;
import io.sluice.producer.internal.metadata.Brokers;
import io.sluice.producer.internal.metadata.Metadata;
import io.sluice.producer.internal.metrics.Gauge;
import io.sluice.producer.internal.metrics.ProducerMetrics;
import io.sluice.producer.internal.transaction.TransactionManager;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongConsumer;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes batches from the accumulator to their outcomes. It is handed the time and the network's events, and has no
 * thread of its own: a loop calls {@link #advance} after each event, and at {@link #nextDeadlineNanos}. Those two, {@link
 * #isFinished} and the two for a breakdown belong to the loop. Any thread may call the other public methods.
 */
public final class Sender {
    private static final Logger LOG = LoggerFactory.getLogger(Sender.class);

    final IncompleteBatches outstanding = new IncompleteBatches();
    final Brokers brokers;
    final Metadata metadata;
    final Identity identity;
    final PartitionStates lanes;
    final PartitionIndex rooms = new PartitionIndex();
    final Scheduler scheduler;
    final Dispatcher dispatcher;
    final UnroutedTopics attendant;

    private final Mailbox mailbox;
    private final Connector connector;
    private final Callbacks callbacks;
    private final MemoryBudget budget;
    private final BatchPreparer preparer;
    private final RecordAccumulator accumulator;
    private final @Nullable TransactionManager transactions;
    private final Outcomes outcomes;
    private final ProduceResponseHandler reactions;
    private final Shutdown shutdown;
    private long nowNanos;

    public Sender(Settings settings, Environment world, ProducerMetrics metrics) {
        ClusterEvents events = new ClusterEvents(this);
        SenderSignals signals = new AccumulatorSignals(this, world.mailbox());
        Backoff backoff = new Backoff(settings, world.random());
        boolean gapless = settings.get(DeliverySettings.ENABLE_GAPLESS_GUARANTEE);
        mailbox = world.mailbox();
        connector = new Connector(settings, world.network(), world.resolver(), world.offload(), world.random());
        brokers = new Brokers(settings, connector, metrics, world.clock(), world.random(), events);
        metadata = new Metadata(settings, brokers, metrics, world.clock(), world.random(), events);
        if (settings.orNull(DeliverySettings.TRANSACTIONAL_ID) != null) {
            identity = new TransactionalIdentity(settings, this, brokers, world.random());
        } else {
            identity = settings.idempotent() ? new IdempotentIdentity(this, brokers, backoff) : Identity.NONE;
        }
        transactions = identity instanceof TransactionalIdentity transactional ? transactional.transactions() : null;

        callbacks = new Callbacks(world.completionThread());
        budget = new MemoryBudget(settings.get(BatchSettings.BUFFER_MEMORY), this::endLinger);
        preparer = new BatchPreparer(world.helperThread(), signals);
        QueueContext context = new QueueContext(
                budget,
                new ChunkPool(budget),
                outstanding,
                callbacks,
                signals,
                world.clock(),
                transactions == null ? () -> {} : transactions::checkMaySend,
                settings.get(BatchSettings.MAX_REQUEST_SIZE),
                settings.nanos(RoutingSettings.PARTITIONER_AVAILABILITY_TIMEOUT_MS));
        accumulator = new RecordAccumulator(settings, context, preparer, metrics);

        int maxInFlight = settings.get(DeliverySettings.MAX_IN_FLIGHT);
        int retries = settings.get(DeliverySettings.RETRIES);
        lanes = new PartitionStates(
                accumulator, metadata, new SequencingRules(identity.mode(), maxInFlight, retries, gapless, identity));
        outcomes = new Outcomes(callbacks, identity, metrics, gapless);
        scheduler = new Scheduler(rooms, brokers, metadata, identity, budget, outcomes);
        reactions = new ProduceResponseHandler(
                lanes, scheduler, outcomes, metadata, backoff, preparer, metrics, this::stopSending);
        dispatcher = new Dispatcher(settings, rooms, scheduler, outcomes, reactions, identity, preparer, metrics);
        attendant = new UnroutedTopics(metadata, brokers, outcomes, preparer, budget);
        shutdown = new Shutdown(this, transactions, settings.nanos(DeliverySettings.REQUEST_TIMEOUT_MS));

        metrics.gauge(Gauge.BUFFER_TOTAL_BYTES, budget::capacityBytes);
        metrics.gauge(Gauge.BUFFER_AVAILABLE_BYTES, () -> Math.max(0, budget.freeBytes()));
        metrics.gauge(Gauge.WAITING_THREADS, budget::waitingThreads);
        metrics.gauge(Gauge.REQUESTS_IN_FLIGHT, brokers::requestsInFlight);
        metrics.gauge(Gauge.METADATA_AGE_SECONDS, () -> (world.clock().nanoTime() - metadata.refreshedNanos()) / 1e9);
    }

    /** The failure of records whose connection cannot heal. */
    public static RecordFailure failureFor(ConnectionFailure cause) {
        boolean security = cause.step() == ConnectionFailure.Step.TLS || cause.step() == ConnectionFailure.Step.SASL;
        return new RecordFailure(
                security ? Reason.AUTHENTICATION_FAILED : Reason.UNSUPPORTED,
                String.valueOf(cause.getMessage()),
                cause);
    }

    /** Does all that is due. */
    public void advance(long timeNanos) {
        nowNanos = timeNanos;
        outcomes.handOver(); // what the network has just settled need not wait for the next requests to be built
        mailbox.runTasks(nowNanos);
        brokers.advance(nowNanos);
        readSignals();
        scheduler.fireTimers(nowNanos);
        attendant.advance(nowNanos);
        shutdown.advance(nowNanos);
        if (outcomes.terminalFailure() == null) {
            metadata.advance(nowNanos);
            identity.advance(nowNanos);
            dispatcher.dispatch(nowNanos);
        }
        if (outcomes.terminalFailure() != null) {
            brokers.closeAll("the producer has stopped", nowNanos);
        }
        outcomes.handOver();
        reactions.noteUse(nowNanos);
    }

    /** The part of {@link #advance} that is left after {@link #onBroken}. It sends nothing. */
    public void advanceWhileBroken() {
        mailbox.runTasks(nowNanos);
        readSignals();
        shutdown.advance(nowNanos);
        outcomes.handOver();
    }

    public long nextDeadlineNanos() {
        long deadlineNanos = Math.min(brokers.nextDeadlineNanos(), shutdown.nextDeadlineNanos());
        if (outcomes.terminalFailure() != null) {
            return deadlineNanos;
        }
        deadlineNanos = Math.min(deadlineNanos, Math.min(rooms.nextTimerNanos(), attendant.nextDeadlineNanos()));
        return Math.min(deadlineNanos, Math.min(metadata.nextDeadlineNanos(), identity.nextDeadlineNanos()));
    }

    /** Whether it is closed and every callback has run, so that the loop can end with {@link #release}. */
    public boolean isFinished() {
        return shutdown.isFinished();
    }

    /** Frees what the stages hold. */
    public void release() {
        mailbox.abandon();
        preparer.close();
        connector.close();
    }

    /** Fails every pending and later record, because the loop or a codec has met something that it cannot handle. */
    public void onBroken(Throwable cause) {
        stopSending(new RecordFailure(Reason.PRODUCER_FAILED, "the producer broke down, so close it: " + cause, cause));
        LOG.error("The producer has broken down; every record now fails", cause);
    }

    public RecordAccumulator accumulator() {
        return accumulator;
    }

    public Callbacks callbacks() {
        return callbacks;
    }

    public MemoryBudget budget() {
        return budget;
    }

    public @Nullable TransactionManager transactions() {
        return transactions;
    }

    public Metadata.Summary cluster() {
        return metadata.summary();
    }

    public boolean isClosed() {
        return outstanding.isClosed();
    }

    /** What every record fails with, once nothing more can be sent. */
    public @Nullable RecordFailure terminalFailure() {
        return outcomes.terminalFailure();
    }

    /** Completes when every record accepted so far has had its callback. */
    public CompletableFuture<Void> flush() {
        CompletableFuture<Void> flushed = outstanding.flush();
        if (!flushed.isDone()) {
            endLinger();
        }
        return flushed;
    }

    /** Refuses new records, and fails those that have no outcome when the limit has passed. Any thread may call. */
    public void close(long limitNanos) {
        CompletableFuture<Void> drained = outstanding.close();
        budget.close();
        post(now -> shutdown.begin(drained, limitNanos, now));
        endLinger();
    }

    /** Completes with the brokers once the topic has routes or, with no topic, once the cluster answers. */
    public CompletableFuture<List<Node>> awaitMetadata(@Nullable TopicQueues topic) {
        CompletableFuture<List<Node>> answer = new CompletableFuture<>();
        post(now -> {
            RecordFailure terminal = outcomes.terminalFailure();
            if (terminal == null) {
                metadata.ask(topic, answer, now);
            } else {
                answer.completeExceptionally(exceptionFor(terminal));
            }
        });
        return answer;
    }

    public CompletableFuture<Long> discardUnsent() {
        RecordFailure failure = new RecordFailure(Reason.DISCARDED, "the application called discardUnsent()");
        return ask(now -> {
            long records = 0;
            for (TopicQueues topic : accumulator.topics()) {
                records += attendant.fail(topic, failure, now);
            }
            for (PartitionState lane : lanes.all()) {
                records += outcomes.discard(lane, failure, now);
                scheduler.visit(lane, now);
            }
            return records;
        });
    }

    public CompletableFuture<List<PartitionStatus>> partitionStatus() {
        return ask(now -> {
            StatusReport report = new StatusReport(brokers, budget, now);
            for (TopicQueues topic : accumulator.topics()) {
                report.addParked(topic, attendant.lastErrorOf(metadata.viewOf(topic)));
                lanes.of(topic).forEach(lane -> report.add(lane, scheduler.lastErrorOf(lane)));
            }
            return report.sorted();
        });
    }

    void post(LongConsumer task) {
        mailbox.post(task);
    }

    long nowNanos() {
        return nowNanos;
    }

    boolean hasProduceInFlight() {
        return reactions.awaitsAnswers();
    }

    boolean anyWaitsForPermission() {
        return !rooms.waitingForPermission().isEmpty();
    }

    void retryWaitingForPermission(long now) {
        scheduler.visitAll(rooms.waitingForPermission(), now);
    }

    void failWaitingForPermission(RecordFailure failure, long now) {
        failUnlessInFlight(rooms.waitingForPermission(), failure, now);
    }

    void failUnlessInFlight(RecordFailure failure) {
        accumulator.topics().forEach(topic -> attendant.fail(topic, failure, nowNanos));
        failUnlessInFlight(lanes.all(), failure, nowNanos);
    }

    /** Fails every record, now and from now on. */
    void stopSending(RecordFailure failure) {
        outcomes.terminate(failure);
        RecordFailure first = Objects.requireNonNull(outcomes.terminalFailure());
        identity.onStopped(first.cause() != null ? first.cause() : exceptionFor(first));
        metadata.failQuestions(exceptionFor(first));
        accumulator.topics().forEach(topic -> attendant.fail(topic, first, nowNanos));
        scheduler.visitAll(lanes.all(), nowNanos);
    }

    void failUnlessInFlight(List<PartitionState> which, RecordFailure failure, long now) {
        for (PartitionState lane : which) {
            outcomes.failUnlessInFlight(lane, failure, now);
            scheduler.visit(lane, now);
        }
    }

    private void readSignals() {
        for (PartitionQueue queue = mailbox.pollChanged(); queue != null; queue = mailbox.pollChanged()) {
            queue.clearSignal();
            scheduler.visit(lanes.of(queue), nowNanos);
        }
    }

    private void endLinger() {
        post(now -> scheduler.visitAll(rooms.lingering(), now));
    }

    private <T> CompletableFuture<T> ask(LongFunction<T> question) {
        CompletableFuture<T> answer = new CompletableFuture<>();
        post(now -> {
            try {
                answer.complete(question.apply(now));
            } catch (Throwable broken) {
                answer.completeExceptionally(broken);
                throw broken;
            }
        });
        return answer;
    }

    private static SluiceException exceptionFor(RecordFailure failure) {
        return new SluiceException("Nothing can be sent: " + failure.explanation(), failure.cause());
    }
}
