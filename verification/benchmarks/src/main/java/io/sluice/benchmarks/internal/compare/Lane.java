package io.sluice.benchmarks.internal.compare;

import io.sluice.benchmarks.internal.compare.Entrant.Destination;
import io.sluice.benchmarks.internal.compare.Row.Method;
import io.sluice.benchmarks.internal.load.FrozenFollowerLoad;
import io.sluice.benchmarks.internal.load.Metric;
import io.sluice.benchmarks.internal.load.Sample;
import io.sluice.benchmarks.internal.load.Workload;
import io.sluice.realkafka.internal.Topics;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** An entrant while its row is measured: its topics and its process, which sits idle while the others run. */
final class Lane implements AutoCloseable {
    private static final AtomicInteger LANES = new AtomicInteger();

    private final Entrant entrant;
    private final Workload workload;
    private final List<String> command;
    private final @Nullable Topics topics;
    private final @Nullable WorkerProcess worker;
    private long acknowledged;

    Lane(Entrant entrant, Method method, Brokers brokers, Options options) throws IOException {
        this.entrant = entrant;
        Workload planned = entrant.workload().topicPrefix("lane" + LANES.incrementAndGet());
        if (entrant.client().isSluice()) {
            planned = planned.settings(options.sluiceSettings);
        }
        if (method == Method.NEW_BROKER_EACH_RUN || entrant.destination() == Destination.OWN_MINI_BROKER) {
            workload = planned;
            topics = null;
        } else {
            workload = brokers.address(planned, entrant.destination());
            topics = brokers.topics(entrant.destination());
            createTopics(topics, workload);
        }
        Commands commands = new Commands(options);
        command = switch (method) {
            case WARMED_UP, BRIEFLY_WARMED_UP, NOT_WARMED_UP -> commands.worker(entrant.client(), workload);
            case NEW_PRODUCER_EACH_RUN -> commands.coldProducer(entrant.client(), workload);
            case EARLY -> commands.earlyFlood(entrant.client(), workload);
            case NEW_BROKER_EACH_RUN -> commands.coldBroker(entrant);
            case NEW_COMMAND_EACH_RUN -> commands.timedCommand(entrant.client(), workload);
            case NEW_FLINK_JOB_EACH_RUN -> FlinkRow.command(entrant.client(), workload);
        };
        worker = method.keepsItsJvm() ? new WorkerProcess(command) : null;
    }

    Entrant entrant() {
        return entrant;
    }

    Sample run(Duration length) throws IOException {
        Sample sample = worker != null ? worker.run(length) : runInNewProcess();
        acknowledged += (long) sample.orZero(Metric.RECORDS);
        return sample;
    }

    /** No client is taken at its word: the broker must have as many records as were acknowledged. */
    void checkAgainstBroker() {
        if (topics == null) {
            return;
        }
        long written = 0;
        for (String topic : workload.topicNames()) {
            // The markers of transactions take offsets too, so those records are counted by reading them.
            written += workload.isTransactional()
                    ? topics.readCommitted(topic).size()
                    : topics.endOffsets(topic).values().stream()
                            .mapToLong(Long::longValue)
                            .sum();
        }
        if (written != acknowledged) {
            throw new IllegalStateException("%s counted %d acknowledgements, but the broker took %d records"
                    .formatted(entrant.label(), acknowledged, written));
        }
    }

    @Override
    public void close() throws IOException {
        if (worker != null) {
            worker.close();
        }
        if (topics != null) {
            topics.delete(workload.topicNames());
        }
    }

    private static void createTopics(Topics topics, Workload workload) {
        if (workload.pattern() == Workload.Pattern.FROZEN_FOLLOWER) {
            topics.createOn(FrozenFollowerLoad.REPLICAS, workload.topicNames().get(0), Brokers.SHORT_RETENTION);
        } else {
            topics.create(workload.topicNames(), workload.partitions(), Brokers.SHORT_RETENTION);
        }
    }

    private Sample runInNewProcess() throws IOException {
        try (WorkerProcess process = new WorkerProcess(command)) {
            return process.nextSample();
        }
    }
}
