package io.sluice.producer.internal.pipeline;

import io.sluice.producer.internal.accumulator.BatchPreparer;
import io.sluice.producer.internal.accumulator.QueueContext;
import io.sluice.producer.internal.accumulator.RecordAccumulator;
import io.sluice.producer.internal.completion.CallbackRunner;
import io.sluice.producer.internal.completion.IncompleteBatches;
import io.sluice.producer.internal.config.Settings;
import io.sluice.producer.internal.config.SpoolListeners;
import io.sluice.producer.internal.memory.MemoryBudget;
import io.sluice.producer.internal.metadata.Brokers;
import io.sluice.producer.internal.metadata.Metadata;
import io.sluice.producer.internal.metrics.ProducerMetrics;
import io.sluice.producer.internal.network.Backoff;
import io.sluice.producer.internal.sender.BatchCompleter;
import io.sluice.producer.internal.sender.Breakdown;
import io.sluice.producer.internal.sender.BulkActions;
import io.sluice.producer.internal.sender.ClusterEvents;
import io.sluice.producer.internal.sender.Dispatcher;
import io.sluice.producer.internal.sender.Mailbox;
import io.sluice.producer.internal.sender.PartitionIndex;
import io.sluice.producer.internal.sender.PartitionStates;
import io.sluice.producer.internal.sender.ProduceResponseHandler;
import io.sluice.producer.internal.sender.ProducerIdentity;
import io.sluice.producer.internal.sender.Scheduler;
import io.sluice.producer.internal.sender.Sender;
import io.sluice.producer.internal.sender.SenderCommands;
import io.sluice.producer.internal.sender.Shutdown;
import io.sluice.producer.internal.sender.SpoolIntake;
import io.sluice.producer.internal.sender.SpoolStage;
import io.sluice.producer.internal.sender.StatusReport;
import io.sluice.producer.internal.sender.UnassignedTopics;
import io.sluice.producer.internal.spool.Spooler;
import io.sluice.producer.internal.telemetry.Telemetry;
import java.util.Objects;
import java.util.function.Supplier;

/**
 * Builds the parts that run on the Sender thread, from batches to outcomes, and joins them together.
 *
 * @param partitions for the Sender thread only
 */
record SenderParts(
        Sender sender, SenderCommands commands, PartitionStates partitions, SpoolStage spool, Telemetry telemetry) {
    /** The parts that the Sender shares with the callers' threads, and its view of the cluster. */
    record Shared(
            QueueContext queues,
            RecordAccumulator accumulator,
            BatchPreparer preparer,
            Brokers brokers,
            Metadata metadata,
            ProducerIdentity identity,
            SpoolListeners spoolListeners,
            ProducerMetrics metrics) {}

    static SenderParts build(Settings settings, Environment world, Shared shared) {
        Mailbox mailbox = world.mailbox();
        IncompleteBatches incomplete = shared.queues().incomplete();
        MemoryBudget budget = shared.queues().budget();
        CallbackRunner callbacks = shared.queues().callbacks();
        RecordAccumulator accumulator = shared.accumulator();
        Brokers brokers = shared.brokers();
        Metadata metadata = shared.metadata();
        ProducerIdentity identity = shared.identity();
        Supplier<Backoff> backoffs = () -> Backoff.ofRetries(settings, world.random());

        var index = new PartitionIndex();
        var completer = new BatchCompleter(settings, callbacks, metadata, identity, shared.metrics());
        var partitions = new PartitionStates(
                settings, accumulator, metadata, identity, budget, shared.preparer(), completer, backoffs);
        var scheduler = new Scheduler(
                mailbox,
                incomplete,
                brokers,
                metadata,
                identity,
                partitions,
                index,
                shared.preparer(),
                shared.queues().linger());
        var unassigned = new UnassignedTopics(
                settings, mailbox, budget, accumulator, brokers, metadata, partitions, scheduler, completer);
        var bulk = new BulkActions(
                incomplete, accumulator, metadata, identity, partitions, index, unassigned, scheduler, completer);
        var responses =
                new ProduceResponseHandler(metadata, identity, scheduler, bulk, shared.metrics(), world.clock());
        var dispatcher = new Dispatcher(settings, identity, index, scheduler, bulk, responses, shared.metrics());
        var events = new ClusterEvents(
                incomplete, budget, brokers, metadata, identity, partitions, index, unassigned, scheduler, bulk);
        brokers.listen(events);
        metadata.listen(events);
        identity.attach(bulk);

        if (world.spool() != null) {
            var intake = new SpoolIntake(accumulator, partitions, index, unassigned, scheduler);
            partitions.attach(openSpool(settings, world, shared, scheduler, bulk, intake));
        }
        SpoolStage spool = partitions.spool();

        var telemetry = new Telemetry(
                new Telemetry.Surroundings(settings, brokers, world.offload(), world.clock(), world.random()),
                shared.metrics());
        var shutdown = new Shutdown(settings, bulk, identity, brokers, spool, telemetry, mailbox);
        var status = new StatusReport(budget, brokers, partitions, unassigned, scheduler);
        var commands =
                new SenderCommands(mailbox, incomplete, budget, accumulator, metadata, bulk, status, spool, shutdown);
        var breakdown = new Breakdown(
                mailbox, incomplete, budget, accumulator, completer, callbacks, commands, identity, world.clock());
        var sender = new Sender(
                mailbox,
                incomplete,
                brokers,
                metadata,
                identity,
                unassigned,
                scheduler,
                dispatcher,
                completer,
                callbacks.watch(),
                spool,
                telemetry,
                shutdown,
                breakdown);
        return new SenderParts(sender, commands, partitions, spool, telemetry);
    }

    private static SpoolStage openSpool(
            Settings settings,
            Environment world,
            Shared shared,
            Scheduler scheduler,
            BulkActions bulk,
            SpoolIntake intake) {
        return Spooler.open(
                settings,
                new Spooler.Surroundings(
                        Objects.requireNonNull(world.spool()),
                        world.mailbox(),
                        world.clock(),
                        () -> Backoff.ofRetries(settings, world.random()),
                        shared.queues().budget(),
                        shared.accumulator(),
                        shared.brokers(),
                        shared.metadata(),
                        scheduler,
                        bulk,
                        intake,
                        shared.spoolListeners(),
                        shared.queues().callbacks(),
                        shared.metrics()));
    }
}
