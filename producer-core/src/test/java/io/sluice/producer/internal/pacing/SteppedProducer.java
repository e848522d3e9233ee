package io.sluice.producer.internal.pacing;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.internal.base.Scheduler;
import io.sluice.producer.ByteArraySerializer;
import io.sluice.producer.Callback;
import io.sluice.producer.MetricName;
import io.sluice.producer.PartitionStatus;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.internal.completion.RecordFuture;
import io.sluice.producer.internal.config.Plugins;
import io.sluice.producer.internal.config.Settings;
import io.sluice.producer.internal.network.Offload;
import io.sluice.producer.internal.pipeline.Engine;
import io.sluice.producer.internal.pipeline.Environment;
import io.sluice.producer.internal.pipeline.Wait;
import io.sluice.producer.internal.sender.Mailbox;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The real producer on a {@link DistantCluster}'s time, with loads to put on it. It sends to the partitions in turn. */
final class SteppedProducer {
    private static final Duration THREAD_SWITCH = Duration.ofNanos(50_000);

    private static final int FLOOD_BYTES_PER_MILLI = 300_000;

    /** Threads that one answer wakes share a few processors. */
    private static final long MAX_WAKE_UP_NANOS = 500_000;

    private record Acknowledged(int partition, long latencyNanos) {}

    private final DistantCluster cluster;
    private final Mailbox mailbox = new Mailbox(this::wake);
    private final Engine<byte[], byte[]> engine;
    private final long[] sentByPartition;
    private final List<Acknowledged> acknowledged = new ArrayList<>();
    private final List<String> faults = new ArrayList<>();
    private Scheduler.@Nullable Timer nextTurn;
    private long nextTurnNanos = Long.MAX_VALUE;
    private final SplittableRandom random = new SplittableRandom(1);
    private int sent;

    /** How far in the past the timestamps of further records lie. */
    Duration timestampAge = Duration.ZERO;

    SteppedProducer(DistantCluster cluster, Map<String, Object> given) {
        this.cluster = cluster;
        this.sentByPartition = new long[cluster.topic.partitions().size()];
        Map<String, Object> all = new HashMap<>(given);
        all.put("bootstrap.servers", "localhost:9092");
        all.put("metric.reporters", List.of());
        Settings settings = Settings.parse(all);
        Executor thread = task -> cluster.after(THREAD_SWITCH, task);
        engine = new Engine<>(
                settings,
                new Plugins<>(settings, new ByteArraySerializer(), new ByteArraySerializer()),
                new Environment(
                        cluster,
                        new SplittableRandom(0),
                        (address, tls, listener) -> cluster.open(address.getPort(), listener, this::wake),
                        host -> List.of(InetAddress.getLoopbackAddress()),
                        mailbox,
                        new Offload(thread, mailbox::post),
                        thread,
                        thread,
                        null));
        wake();
    }

    /** Sends small records at a steady rate. Like the other loads, it first forgets the latencies measured so far. */
    void stream(int recordsPerSecond, Duration time) {
        acknowledged.clear();
        for (long i = 0; i < recordsPerSecond * time.toMillis() / 1000; i++) {
            send(100);
            cluster.pass(Duration.ofSeconds(1).dividedBy(recordsPerSecond));
        }
    }

    /** Sends records whenever the buffer has room, and returns the bytes per second that were acknowledged. */
    long flood(int recordBytes, Duration time) {
        acknowledged.clear();
        CompletableFuture<Void> room = CompletableFuture.completedFuture(null);
        for (long millis = 0; millis < time.toMillis(); millis++) {
            for (int i = 0; i < FLOOD_BYTES_PER_MILLI / recordBytes && room.isDone(); i++) room = send(recordBytes);
            cluster.pass(Duration.ofMillis(1));
        }
        return (long) acknowledged.size() * recordBytes * 1000 / time.toMillis();
    }

    /** Has callers each wait for a record before they send the next, to any partition. */
    void sendAndWait(int callers, Duration time) {
        acknowledged.clear();
        long endNanos = cluster.nanoTime() + time.toNanos();
        for (int i = 0; i < callers; i++) sendAndWaitUntil(endNanos);
        cluster.pass(time);
    }

    /** Waits for every record, and checks that each is in the log once, in order. */
    void finish() {
        CompletableFuture<Void> flushed = engine.commands().flush();
        for (int second = 0; second < 100 && !flushed.isDone(); second++) cluster.pass(Duration.ofSeconds(1));
        assertThat(flushed).isCompleted();
        assertThat(faults).isEmpty();
        for (int partition = 0; partition < sentByPartition.length; partition++) {
            assertThat(cluster.topic.partition(partition).log().endOffset()).isEqualTo(sentByPartition[partition]);
        }
    }

    double latencyMillis(double quantile, IntPredicate partitions) {
        long[] sorted = acknowledged.stream()
                .filter(record -> partitions.test(record.partition()))
                .mapToLong(Acknowledged::latencyNanos)
                .sorted()
                .toArray();
        return (double) sorted[(int) (quantile * (sorted.length - 1))] / ModelConnection.MILLISECOND;
    }

    double medianMillis() {
        return latencyMillis(0.5, partition -> true);
    }

    List<PartitionStatus> status() {
        CompletableFuture<List<PartitionStatus>> answer = engine.commands().partitionStatus();
        cluster.pass(Duration.ZERO);
        return answer.getNow(null);
    }

    double metric(String name) {
        return metric(name, key -> key.group().equals("producer-metrics"));
    }

    double metricOfNodeZero(String name) {
        return metric(name, key -> key.tags().containsValue("node-0"));
    }

    private double metric(String name, Predicate<MetricName> isWanted) {
        return engine.metrics().view().entrySet().stream()
                .filter(metric -> metric.getKey().name().equals(name) && isWanted.test(metric.getKey()))
                .mapToDouble(metric -> ((Number) metric.getValue().metricValue()).doubleValue())
                .findAny()
                .orElseThrow();
    }

    private CompletableFuture<Void> send(int bytes) {
        int partition = sent++ % sentByPartition.length;
        long timestampMillis = cluster.currentTimeMillis() - timestampAge.toMillis();
        var record = new ProducerRecord<byte[], byte[]>(
                DistantCluster.TOPIC, partition, timestampMillis, null, new byte[bytes]);
        return engine.sendPath().sendPaced(record, checkOfNextRecord(partition));
    }

    private void sendAndWaitUntil(long endNanos) {
        cluster.after(Duration.ofNanos(random.nextLong(MAX_WAKE_UP_NANOS)), () -> {
            if (cluster.nanoTime() >= endNanos) return;
            int partition = random.nextInt(sentByPartition.length);
            var record = new ProducerRecord<byte[], byte[]>(DistantCluster.TOPIC, partition, null, new byte[400]);
            Callback check = checkOfNextRecord(partition);
            RecordFuture future = engine.sendPath()
                    .send(
                            record,
                            (metadata, failure) -> {
                                check.onCompletion(metadata, failure);
                                sendAndWaitUntil(endNanos);
                            },
                            Wait.NEVER_BUT_FAIL);
            try {
                future.get(0, TimeUnit.NANOSECONDS); // This tells the producer that a thread waits.
            } catch (TimeoutException | ExecutionException | InterruptedException expected) {
                // The callback checks the outcome.
            }
        });
    }

    private Callback checkOfNextRecord(int partition) {
        long offset = sentByPartition[partition]++;
        long sentNanos = cluster.nanoTime();
        return (metadata, failure) -> {
            if (failure != null || metadata.offset() != offset) {
                faults.add("record " + offset + " of partition " + partition + ": " + metadata + ", " + failure);
            }
            acknowledged.add(new Acknowledged(partition, cluster.nanoTime() - sentNanos));
        };
    }

    private void wake() {
        takeTurnAt(cluster.nanoTime());
    }

    private void takeTurnAt(long nanos) {
        if (nanos >= nextTurnNanos) return;
        if (nextTurn != null) nextTurn.cancel();
        nextTurnNanos = nanos;
        nextTurn = cluster.after(Duration.ofNanos(nanos - cluster.nanoTime()), () -> {
            nextTurn = null;
            nextTurnNanos = Long.MAX_VALUE;
            mailbox.onAwake();
            long deadlineNanos = engine.sender().advance(cluster.nanoTime());
            takeTurnAt(Math.max(mailbox.prepareToSleep(deadlineNanos) ? deadlineNanos : 0, cluster.nanoTime()));
        });
    }
}
