package io.sluice.producer.internal.spooldir;

import io.sluice.producer.PartitionStatus;
import io.sluice.producer.internal.config.Settings;
import io.sluice.producer.internal.metrics.Gauge;
import io.sluice.producer.internal.metrics.ProducerMetrics;
import io.sluice.producer.internal.pipeline.ThreadedEngine;
import io.sluice.producer.internal.spool.SpoolEnvironment;
import io.sluice.spool.internal.log.LogSummary;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The logs that other producers have left with records in them, and that one producer sends with its own connection settings. */
final class LeftLogs {
    private static final Logger LOG = LoggerFactory.getLogger(SpoolDirectory.class);

    private static final List<Gauge> SIZES = List.of(Gauge.SPOOL_RECORDS, Gauge.SPOOL_BYTES, Gauge.SPOOL_DISK_BYTES);
    private static final List<Gauge> COUNTS = List.of(
            Gauge.SPOOL_DEAD_LETTERS,
            Gauge.SPOOL_POSSIBLE_DUPLICATES,
            Gauge.SPOOL_LOST_RECORDS,
            Gauge.SPOOL_DAMAGED_BYTES);

    /** Starts a drainer: an engine that is given no records, and only sends those of a log. */
    interface DrainerFactory {
        ThreadedEngine<?, ?> start(Settings settings, SpoolEnvironment.Opener log);
    }

    private final SharedDirectory directory;
    private final Settings settings;
    private final LogLabel producer;
    private final DrainerFactory drainers;
    private final List<Draining> draining = new CopyOnWriteArrayList<>();

    /** The logs that this producer has done what it can for, each with its {@link SharedLog#producers} at the time. */
    private final Map<Path, Integer> passedOver = new ConcurrentHashMap<>();

    /** What the drainers that have ended had counted. The monitor guards it, and each drainer's move into it. */
    private final Map<Gauge, Double> endedCounts = new EnumMap<>(Gauge.class);

    private @Nullable ProducerMetrics producersMetrics;
    private volatile @Nullable Throwable failure;
    private volatile long closeLimitNanos = -1;

    LeftLogs(SharedDirectory directory, Settings settings, LogLabel producer, DrainerFactory drainers) {
        this.directory = directory;
        this.settings = settings;
        this.producer = producer;
        this.drainers = drainers;
    }

    /** Leaves a log alone until another producer has used it. One that has failed would otherwise be opened for ever. */
    void passOver(SharedLog log) {
        passedOver.put(log.path(), log.producers());
    }

    /** Whether {@link #takeAll} may find something. */
    boolean anyIsLeft() throws IOException {
        for (SharedLog log : directory.logs()) {
            if (isLeft(log)) return true;
        }
        return false;
    }

    /** Starts to drain every log that nobody holds. The caller holds the directory's handover lock. */
    void takeAll() throws IOException {
        for (SharedLog log : directory.logs()) {
            if (log.isHeldByProducer()) continue;
            LogLabel label = Objects.requireNonNullElse(LogLabel.read(log.path()), producer);
            // Under another login, the drainer may lack the permission for these records' topics.
            if (label.sendsLike(producer) && !producer.login().equals(log.drainersLogin())) log.stopDrainer();
            if (isLeft(log) && maySend(log, label)) start(log, label);
        }
    }

    /** Completes when the logs that are being drained now are empty, or have gone to another producer. */
    CompletableFuture<Void> awaitBacklog() {
        CompletableFuture<?>[] all = draining.stream().map(log -> log.done).toArray(CompletableFuture<?>[]::new);
        return CompletableFuture.allOf(all).thenCompose(done -> {
            Throwable failed = failure;
            return failed == null ? CompletableFuture.completedFuture(null) : CompletableFuture.failedFuture(failed);
        });
    }

    List<PartitionStatus> partitionStatus() {
        List<PartitionStatus> statuses = new ArrayList<>();
        for (Draining log : draining) {
            statuses.addAll(log.drainer.engine().commands().partitionStatus().join());
        }
        return statuses;
    }

    /** Has the producer's {@code spool-} metrics and its errors count these logs too. The caller holds the handover lock. */
    void addTo(ProducerMetrics metrics) {
        producersMetrics = metrics;
        for (Draining log : draining) {
            metrics.countFailuresOf(log.drainer.engine().metrics());
        }
        for (Gauge gauge : SIZES) metrics.adjustGauge(gauge, own -> own + sum(gauge));
        for (Gauge gauge : COUNTS) metrics.adjustGauge(gauge, own -> own + sum(gauge));
        metrics.adjustGauge(
                Gauge.SPOOL_AGE_SECONDS,
                own -> draining.stream()
                        .mapToDouble(log -> log.drainer.engine().metrics().read(Gauge.SPOOL_AGE_SECONDS))
                        .reduce(own, Math::max));
    }

    /** Takes no more logs, and gives each drainer the time that {@code close} gives the producer's own backlog. */
    void close(long limitNanos) {
        closeLimitNanos = limitNanos;
        for (Draining log : draining) log.close(limitNanos);
    }

    void awaitEnd() throws InterruptedException {
        for (Draining log : draining) log.drainer.awaitEnd();
    }

    /** Forgets the drainers that have let go of their logs, and returns whether none is left. */
    synchronized boolean forgetEnded() {
        for (Draining log : List.copyOf(draining)) {
            if (!log.held.isReleased() || !log.drainer.ended().isDone()) continue;
            for (Gauge gauge : COUNTS) {
                endedCounts.merge(gauge, log.drainer.engine().metrics().read(gauge), Double::sum);
            }
            draining.remove(log);
        }
        return draining.isEmpty();
    }

    private synchronized double sum(Gauge gauge) {
        double sum = endedCounts.getOrDefault(gauge, 0.0);
        for (Draining log : draining) {
            if (COUNTS.contains(gauge) || !log.held.isReleased()) {
                sum += log.drainer.engine().metrics().read(gauge);
            }
        }
        return sum;
    }

    private boolean isLeft(SharedLog log) throws IOException {
        return closeLimitNanos < 0
                && !log.isHeld()
                && passedOver.getOrDefault(log.path(), -1) != log.producers()
                && LogSummary.mayHoldRecords(log.path());
    }

    /** Other addresses may lead to the same cluster. A drainer finds that out if the log knows its cluster's id. */
    private boolean maySend(SharedLog log, LogLabel label) throws IOException {
        if (label.sharesAServerWith(producer)) return true;
        LogSummary summary = LogSummary.of(log.path());
        if (summary.records() > 0 && !summary.clusterId().isEmpty()) return true;
        passOver(log);
        if (summary.records() > 0) warnOfOtherCluster(log, label);
        return false;
    }

    private void start(SharedLog log, LogLabel label) {
        HeldLog held = new HeldLog(directory, log, label, null);
        CompletableFuture<Draining> started = new CompletableFuture<>();
        log.holdToDrain(label.servers(), producer.login(), () -> started.join().stop());
        try {
            ThreadedEngine<?, ?> drainer = drainers.start(label.withItsPlacement(settings), path -> held.open());
            started.complete(new Draining(held, label, drainer));
        } catch (RuntimeException | Error cannotStart) {
            held.abandon();
            throw cannotStart;
        }
        Draining running = started.join();
        if (producersMetrics != null) {
            producersMetrics.countFailuresOf(running.drainer.engine().metrics());
        }
        draining.add(running);
        running.watch();
        if (closeLimitNanos >= 0) running.close(closeLimitNanos);
    }

    private static void warnOfOtherCluster(SharedLog log, LogLabel label) {
        String servers = String.join(",", label.servers());
        LOG.warn(
                "Spool {}: its records are for {}, and wait for a producer of that cluster. If none will be made, run"
                        + " sluice spool drain -b {}",
                log.path(),
                servers,
                servers);
    }

    /** One log, from its opening until its drainer has ended. */
    private final class Draining {
        final HeldLog held;
        final ThreadedEngine<?, ?> drainer;
        final CompletableFuture<Void> done = new CompletableFuture<>();
        private final LogLabel label;
        private volatile boolean isClosing;

        Draining(HeldLog held, LogLabel label, ThreadedEngine<?, ?> drainer) {
            this.held = held;
            this.label = label;
            this.drainer = drainer;
        }

        void watch() {
            var unused = drainer.engine().commands().awaitBacklog().whenComplete((empty, cause) -> {
                if (!isClosing) passOver(held.log);
                if (cause != null && !isClosing) onFailed(cause);
                drainer.engine().commands().close(0);
            });
            var unusedToo = drainer.ended().thenRun(() -> {
                done.complete(null);
                directory.wakeMembers();
            });
        }

        void close(long limitNanos) {
            isClosing = true;
            drainer.engine().commands().close(limitNanos);
        }

        /**
         * The drainer ends only after its listeners have returned, and one of those may be making the producer that calls
         * this. So the log's release is enough. If the disk hangs, the drainer ends without it.
         */
        void stop() {
            close(0);
            CompletableFuture.anyOf(held.released(), drainer.ended()).join();
        }

        private void onFailed(Throwable cause) {
            if (label.sharesAServerWith(producer)) failure = cause;
            else warnOfOtherCluster(held.log, label);
        }
    }
}
