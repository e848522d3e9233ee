package io.sluice.producer.internal.spooldir;

import io.sluice.producer.ConfigException;
import io.sluice.producer.PartitionStatus;
import io.sluice.producer.TopicPartition;
import io.sluice.producer.internal.config.Plugins;
import io.sluice.producer.internal.config.Settings;
import io.sluice.producer.internal.config.SpoolSettings;
import io.sluice.producer.internal.metrics.Gauge;
import io.sluice.producer.internal.metrics.ProducerMetrics;
import io.sluice.producer.internal.network.Clock;
import io.sluice.producer.internal.network.Resolver;
import io.sluice.producer.internal.pipeline.ThreadedEngine;
import io.sluice.spool.internal.disk.FileDisk;
import io.sluice.spool.internal.log.LogSummary;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One producer's place in its {@code spool.dir}. It gets a log of its own there ({@link LogChoice}), and drains the logs
 * that other producers have left ({@link LeftLogs}): at its start, and whenever another closes with a backlog. The logs
 * share {@code spool.max.bytes} and keep order between them through {@link HeldLog}.
 */
public final class SpoolDirectory {
    private static final Logger LOG = LoggerFactory.getLogger(SpoolDirectory.class);

    /** How often to look at logs that nobody holds, whose dead letters an operator may take away. */
    private static final long MEASURE_NANOS = TimeUnit.SECONDS.toNanos(1);

    private static final long RETRY_NANOS = TimeUnit.SECONDS.toNanos(10);

    /** A disk that hangs must not hang {@code close}. The directory then stays locked until that disk answers. */
    private static final long LEAVE_MILLIS = 2000;

    private final Settings settings;
    private final Clock clock;
    private final LogLabel label;
    private final SharedDirectory shared;
    private final LeftLogs left;
    private final Map<Path, DeadLetterCount> deadLetters = new ConcurrentHashMap<>();

    /** Completes, with this producer's thread in the directory, once that thread runs. */
    private final CompletableFuture<Thread> member = new CompletableFuture<>();

    private final CompletableFuture<Void> opened = new CompletableFuture<>();
    private volatile @Nullable HeldLog own;
    private volatile boolean isLeaving;

    private SpoolDirectory(Settings settings, Plugins<?, ?> plugins, Clock clock, Resolver resolver) {
        this.settings = settings;
        this.clock = clock;
        label = LogLabel.of(settings);
        shared = orRefuse(() ->
                SharedDirectory.join(Path.of(settings.get(SpoolSettings.SPOOL_DIR)), settings.clientId(), this::run));
        left = new LeftLogs(
                shared,
                settings,
                label,
                (drainerSettings, log) -> new ThreadedEngine<>(
                        BorrowedMechanism.lentBy(drainerSettings), plugins.forDraining(), clock, resolver, log));
    }

    /** A producer's engine, and its place in the directory. */
    public record Started<K, V>(ThreadedEngine<K, V> threads, SpoolDirectory directory) {}

    /**
     * Starts a producer's engine on a log of its own. It takes the plug-ins over, as the engine does.
     *
     * @throws ConfigException if the directory cannot be used
     */
    public static <K, V> Started<K, V> start(Settings settings, Plugins<K, V> plugins, Clock clock, Resolver resolver) {
        SpoolDirectory directory = null;
        try {
            directory = new SpoolDirectory(settings, plugins, clock, resolver);
            return new Started<>(directory.startEngine(plugins, resolver), directory);
        } catch (RuntimeException | Error cannotStart) {
            if (directory != null) directory.abandon();
            plugins.close();
            throw cannotStart;
        }
    }

    /** How many records wait in a directory, which need not exist. It takes no lock and changes nothing. */
    public static long waitingRecords(Path directory) throws IOException {
        return Files.isDirectory(directory) ? LogSummary.recordsOfAll(directory) : 0;
    }

    /** Completes when Kafka has the records of the left logs. */
    public CompletableFuture<Void> awaitLeftBacklog() {
        return left.awaitBacklog();
    }

    /** Adds the left logs' backlog, so that each partition is still listed once. */
    public List<PartitionStatus> withLeftBacklog(List<PartitionStatus> own) {
        List<PartitionStatus> others = left.partitionStatus();
        if (others.isEmpty()) return own;
        Map<TopicPartition, PartitionStatus> merged =
                new TreeMap<>(Comparator.comparing(TopicPartition::topic).thenComparingInt(TopicPartition::partition));
        for (PartitionStatus status : own) merged.put(status.partition(), status);
        for (PartitionStatus status : others) merged.merge(status.partition(), status, SpoolDirectory::sumOf);
        return List.copyOf(merged.values());
    }

    /** The producer has begun to close. */
    public void close(long limitNanos) {
        left.close(limitNanos);
    }

    /** Waits, once the producer's engine has ended, until it has left. The last to leave unlocks the directory. */
    public void awaitEnd() throws InterruptedException {
        left.awaitEnd();
        member.join().join(LEAVE_MILLIS);
    }

    /** The left logs are opened first, so that the engine knows from the start which records it must not overtake. */
    private <K, V> ThreadedEngine<K, V> startEngine(Plugins<K, V> plugins, Resolver resolver) {
        shared.handover.lock();
        try {
            HeldLog held = orRefuse(this::takeLogs);
            ThreadedEngine<K, V> threads =
                    new ThreadedEngine<>(settings, plugins, clock, resolver, path -> held.open());
            addTo(threads.engine().metrics());
            var unused = threads.ended().thenRun(this::leave);
            return threads;
        } finally {
            shared.handover.unlock();
            opened.complete(null);
        }
    }

    private void addTo(ProducerMetrics metrics) {
        left.addTo(metrics);
        metrics.gauge(
                Gauge.SPOOL_DEAD_LETTER_FILE_RECORDS,
                () -> shared.logs().stream()
                        .map(log -> deadLetters.computeIfAbsent(log.path(), DeadLetterCount::new))
                        .mapToLong(DeadLetterCount::records)
                        .sum());
    }

    private void abandon() {
        left.close(0);
        HeldLog held = own;
        if (held != null) held.abandon();
        leave();
        try {
            awaitEnd();
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private void leave() {
        isLeaving = true;
        LockSupport.unpark(member.join());
    }

    private HeldLog takeLogs() throws IOException {
        SharedLog log = LogChoice.take(shared, label);
        LogLabel former = LogLabel.read(log.path());
        HeldLog held =
                new HeldLog(shared, log, former == null ? label : label.withStarts(former.startsMillis()), clock);
        log.holdAsProducer(label.servers());
        own = held;
        left.passOver(log);
        left.takeAll();
        return held;
    }

    private void run() {
        member.complete(Thread.currentThread());
        opened.join();
        while (!hasLetGoOfAll()) {
            long restNanos = RETRY_NANOS;
            try {
                restNanos = tend();
            } catch (OutOfMemoryError shortage) {
                clock.awaitMemory();
                restNanos = MEASURE_NANOS;
            } catch (IOException | RuntimeException failure) {
                LOG.error("Spool {}: cannot send the records that another producer has left", shared.path, failure);
            }
            Thread.interrupted(); // A flag that stayed set would make this loop spin, and close the next channel.
            if (!hasLetGoOfAll()) LockSupport.parkNanos(this, restNanos);
        }
        try {
            shared.leave(() -> LogChoice.removeIfAllEmpty(shared));
        } catch (IOException failure) {
            LOG.warn("Spool {}: could not remove the files of its empty logs", shared.path, failure);
        }
    }

    /** Returns how long to rest if nothing happens. */
    private long tend() throws IOException {
        if (left.anyIsLeft()) {
            shared.handover.lock();
            try {
                left.takeAll();
            } finally {
                shared.handover.unlock();
            }
        }
        long restNanos = Long.MAX_VALUE;
        for (SharedLog log : shared.logs()) {
            if (log.isHeld() || log.bytes() == 0) continue;
            log.setBytes(LogSummary.usedBytes(log.path()));
            restNanos = MEASURE_NANOS;
        }
        return restNanos;
    }

    private boolean hasLetGoOfAll() {
        HeldLog held = own;
        return left.forgetEnded() && isLeaving && (held == null || held.isReleased());
    }

    /** Runs on the constructor's caller, whose interrupt flag would close the first channel that is used. */
    private <T> T orRefuse(Step<T> step) {
        boolean wasInterrupted = Thread.interrupted();
        try {
            return step.run();
        } catch (IOException e) {
            String directory = settings.get(SpoolSettings.SPOOL_DIR);
            throw new ConfigException("spool.dir " + directory + " cannot be used: " + FileDisk.explain(e), e);
        } catch (InvalidPathException e) {
            throw new ConfigException("spool.dir is not a path: " + e.getReason(), e);
        } finally {
            if (wasInterrupted) Thread.currentThread().interrupt();
        }
    }

    private static PartitionStatus sumOf(PartitionStatus one, PartitionStatus other) {
        return new PartitionStatus(
                one.partition(),
                one.leader().or(other::leader),
                one.queuedRecords() + other.queuedRecords(),
                one.queuedBytes() + other.queuedBytes(),
                one.batchesInFlight() + other.batchesInFlight(),
                Collections.max(List.of(one.oldestRecordAge(), other.oldestRecordAge())),
                other.lastError().or(one::lastError),
                one.halted(),
                other.queuedRecords() > 0 ? other.waitingFor() : one.waitingFor());
    }

    private interface Step<T> {
        T run() throws IOException;
    }
}
