package io.sluice.cli.internal.perf;

import io.sluice.cli.internal.common.Terminal;
import io.sluice.producer.ByteArraySerializer;
import io.sluice.producer.KafkaProducer;
import io.sluice.producer.Producer;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.RecordMetadata;
import java.time.Duration;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Sends one workload through one producer, and measures it. */
final class PerfRun {
    /**
     * What was measured.
     *
     * @param steady all but the warm-up
     * @param cpuNanos of the whole process, during the steady state
     * @param failure the first, which ended the trial
     */
    record Result(
            LatencyStats whole,
            LatencyStats steady,
            long cpuNanos,
            Map<String, Object> metrics,
            long failed,
            @Nullable Exception failure) {
        double cpuMicrosPerRecord() {
            return cpuNanos / 1e3 / Math.max(1, steady.records());
        }
    }

    private static final long LONGEST_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private final Workload workload;
    private final Terminal terminal;
    private final long reportingNanos;
    private final LatencyStats whole = new LatencyStats();
    private final LatencyStats steady;
    private final LatencyStats recent = new LatencyStats();
    private final AtomicLong failed = new AtomicLong();
    private final AtomicReference<Exception> firstFailure = new AtomicReference<>();
    private long steadyStartCpuNanos;

    PerfRun(Workload workload, long reportingNanos, Terminal terminal) {
        this.workload = workload;
        this.reportingNanos = reportingNanos;
        this.terminal = terminal;
        steady = workload.warmUpRecords() == 0 ? whole : new LatencyStats();
    }

    Result run(Map<String, Object> settings) {
        try (var producer = new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer())) {
            producer.partitionsFor(workload.topic());
            if (workload.transactionNanos() > 0) producer.initTransactions();
            sendAll(producer);
            producer.flush();
            long cpuNanos = processCpuNanos() - steadyStartCpuNanos;
            Map<String, Object> metrics = new TreeMap<>();
            producer.metrics()
                    .forEach((name, metric) ->
                            metrics.put(name.group() + ":" + name.name() + ":" + name.tags(), metric.metricValue()));
            return new Result(whole, steady, cpuNanos, metrics, failed.get(), firstFailure.get());
        }
    }

    private void sendAll(Producer<byte[], byte[]> producer) {
        SplittableRandom random = new SplittableRandom(workload.seed());
        steadyStartCpuNanos = processCpuNanos();
        long startNanos = System.nanoTime();
        whole.begin(startNanos);
        recent.begin(startNanos);
        boolean inTransaction = false;
        long transactionStartNanos = 0;
        for (long index = 0; index < workload.records() && !mustStop(); index++) {
            var record = new ProducerRecord<>(
                    workload.topic(),
                    workload.keys().next(index, workload.keyRange(), random),
                    workload.payloads().next(index, random));
            // A record that is late because the producer held up the one before still counts from when it was due.
            long dueNanos = workload.isPaced()
                    ? pauseUntil(startNanos + (long) (index * 1e9 / workload.recordsPerSecond()))
                    : System.nanoTime();
            if (index == workload.warmUpRecords() && index > 0) {
                steadyStartCpuNanos = processCpuNanos();
                steady.begin(System.nanoTime());
            }
            if (workload.transactionNanos() > 0 && !inTransaction) {
                producer.beginTransaction();
                inTransaction = true;
                transactionStartNanos = System.nanoTime();
            }
            boolean isSteady = index >= workload.warmUpRecords();
            var unused = producer.send(record, (metadata, failure) -> onOutcome(metadata, failure, dueNanos, isSteady));
            if (inTransaction && System.nanoTime() - transactionStartNanos >= workload.transactionNanos()) {
                producer.commitTransaction();
                inTransaction = false;
            }
        }
        if (inTransaction) producer.commitTransaction();
    }

    private boolean mustStop() {
        return firstFailure.get() != null || terminal.interruption().isRaised();
    }

    private long pauseUntil(long dueNanos) {
        for (long left = dueNanos - System.nanoTime(); left > 0 && !mustStop(); left = dueNanos - System.nanoTime()) {
            LockSupport.parkNanos(Math.min(left, LONGEST_PAUSE_NANOS));
        }
        return dueNanos;
    }

    private void onOutcome(RecordMetadata record, @Nullable Exception failure, long dueNanos, boolean isSteady) {
        if (failure != null) {
            failed.incrementAndGet();
            firstFailure.compareAndSet(null, failure);
            return;
        }
        long nowNanos = System.nanoTime();
        int bytes = record.serializedValueSize();
        whole.add(dueNanos, bytes, nowNanos);
        if (isSteady && steady != whole) steady.add(dueNanos, bytes, nowNanos);
        recent.add(dueNanos, bytes, nowNanos);
        if (recent.elapsedNanos() >= reportingNanos) {
            terminal.out().println(recent.progressLine());
            recent.begin(nowNanos);
        }
    }

    private static long processCpuNanos() {
        return ProcessHandle.current()
                .info()
                .totalCpuDuration()
                .orElse(Duration.ZERO)
                .toNanos();
    }
}
