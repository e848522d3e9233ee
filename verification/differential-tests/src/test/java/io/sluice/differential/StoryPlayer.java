package io.sluice.differential;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.sluice.broker.Api;
import io.sluice.differential.StoryResult.RecordResult;
import io.sluice.differential.StoryResult.RoundResult;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/** Plays a story with one producer, as an application would. It does not know whose producer that is. */
final class StoryPlayer {
    interface ProducerFactory extends Function<Map<String, Object>, Producer<byte[], byte[]>> {}

    /** With {@code acks=0} an outcome comes before the append, which a round's faults can put off for this long. */
    private static final int UNACKNOWLEDGED_WAIT_MILLIS = 800;

    private static final AtomicInteger CLIENT_IDS = new AtomicInteger();

    final StoryResult result = new StoryResult();

    private final Story story;
    private final ProducerFactory factory;
    private final TestCluster cluster;
    private final Map<String, Object> settings;
    private final AtomicLong lastOutcomeNanos = new AtomicLong();
    private final AtomicLong faultEndNanos = new AtomicLong();
    private final List<CompletableFuture<Void>> timedFaults = new ArrayList<>();
    private final List<Runnable> untimedFaults = new ArrayList<>();
    private @Nullable Producer<byte[], byte[]> producer;
    private boolean transactionsReady;

    StoryPlayer(Story story, ProducerFactory factory) {
        this.story = story;
        this.factory = factory;
        this.cluster = new TestCluster(story);
        settings = new HashMap<>(story.settings);
        settings.put("bootstrap.servers", cluster.broker.bootstrapServers());
        settings.put("client.id", "story-" + CLIENT_IDS.incrementAndGet());
        settings.put("key.serializer", ByteArraySerializer.class);
        settings.put("value.serializer", ByteArraySerializer.class);
        settings.put("metric.reporters", ""); // MBeans cost more than most stories
    }

    /** An interrupt ends the story early; the result then holds what had happened so far. */
    void play() {
        try (cluster) {
            try {
                story.setup.forEach(change -> change.action().accept(cluster));
                story.rounds.forEach(this::play);
                if (producer != null) producer.close();
            } catch (InterruptException outOfTime) {
                Thread.interrupted();
            } finally {
                if (producer != null) producer.close(Duration.ZERO);
            }
            result.requestsToForeignCluster = cluster.requestsToForeignCluster();
            result.logs = cluster.readLogs();
            result.logs.forEach(copy -> result.records.get(copy.id()).copies.add(copy));
        }
    }

    private void play(Round round) {
        round.changes.forEach(change -> change.action().accept(cluster));
        List<ProducerRecord<byte[], byte[]>> records = round.burst.records(result.records.size());
        RoundResult roundResult = expect(records);
        Map<Api, Long> requestsBefore = cluster.requestCounts();
        long startNanos = System.nanoTime();
        faultEndNanos.set(startNanos);
        lastOutcomeNanos.set(startNanos);

        startFaults(round, 0);
        try {
            begin();
            send(round, records, roundResult);
            end(round, roundResult);
        } catch (InterruptException outOfTime) {
            throw outOfTime;
        } catch (KafkaException | IllegalStateException thrown) {
            roundResult.thrown = thrown;
            roundResult.records.forEach(record -> failIfUnsent(record, thrown));
            if (transactionsReady) abort(roundResult);
        }
        roundResult.records.forEach(record -> await(record.outcome));
        if (story.isTransactional()) lastOutcomeNanos.set(System.nanoTime());

        if (story.acks().equals("0")) sleep(UNACKNOWLEDGED_WAIT_MILLIS);
        timedFaults.forEach(CompletableFuture::join);
        untimedFaults.forEach(Runnable::run);
        untimedFaults.clear();
        roundResult.totalMillis = NANOSECONDS.toMillis(lastOutcomeNanos.get() - startNanos);
        roundResult.recoveryMillis = Math.max(0, NANOSECONDS.toMillis(lastOutcomeNanos.get() - faultEndNanos.get()));
        cluster.requestCounts().forEach((api, count) -> {
            if (count > requestsBefore.get(api)) roundResult.requests.put(api, count - requestsBefore.get(api));
        });
        roundResult.partitionCounts = cluster.partitionCounts();
        roundResult.struckMillis = cluster.strikes.takeMillis();
        roundResult.finished = true;
    }

    private RoundResult expect(List<ProducerRecord<byte[], byte[]>> records) {
        RoundResult roundResult = new RoundResult();
        for (ProducerRecord<byte[], byte[]> record : records) {
            RecordResult recordResult = new RecordResult(
                    result.records.size(),
                    record.topic(),
                    record.key() != null,
                    record.partition() != null,
                    record.timestamp());
            if (ByValuePartitioner.class.getName().equals(story.settings.get("partitioner.class"))) {
                int hash = Arrays.hashCode(record.value());
                recordResult.rule = count -> Math.floorMod(hash, count);
            } else if (record.key() != null && record.partition() == null) {
                int hash = Utils.toPositive(Utils.murmur2(record.key()));
                recordResult.rule = count -> hash % count;
            }
            result.records.add(recordResult);
            roundResult.records.add(recordResult);
        }
        result.rounds.add(roundResult);
        return roundResult;
    }

    /** The producer is made only now, so that the first round's faults can strike its first requests. */
    private void begin() {
        if (producer == null) producer = factory.apply(settings);
        if (!story.isTransactional()) return;
        if (!transactionsReady) repeatOnTimeout(producer::initTransactions);
        transactionsReady = true;
        producer.beginTransaction();
    }

    private void send(Round round, List<ProducerRecord<byte[], byte[]>> records, RoundResult roundResult) {
        Burst burst = round.burst;
        long startNanos = System.nanoTime();
        for (int index = 0; index < burst.count; index++) {
            if (index > 0) startFaults(round, index);
            if (burst.pace == Burst.Pace.STEADILY) {
                long dueMillis = (long) burst.spreadMillis * index / burst.count;
                sleep(dueMillis - NANOSECONDS.toMillis(System.nanoTime() - startNanos));
            }
            RecordResult recordResult = roundResult.records.get(index);
            Future<?> future = sendOne(records.get(index), recordResult);
            recordResult.accepted = true;
            if (burst.pace == Burst.Pace.ONE_BY_ONE) await(future);
        }
    }

    private Future<?> sendOne(ProducerRecord<byte[], byte[]> record, RecordResult recordResult) {
        Thread sender = Thread.currentThread();
        AtomicBoolean calledBackInSend = new AtomicBoolean();
        long startNanos = System.nanoTime();
        try {
            Future<?> future = producer.send(record, (metadata, failure) -> {
                recordResult.outcomeMillis = NANOSECONDS.toMillis(System.nanoTime() - startNanos);
                calledBackInSend.set(Thread.currentThread().equals(sender));
                lastOutcomeNanos.set(System.nanoTime());
                if (failure == null) {
                    recordResult.outcome.complete(metadata);
                } else {
                    recordResult.outcome.completeExceptionally(failure);
                }
            });
            recordResult.sendMillis = NANOSECONDS.toMillis(System.nanoTime() - startNanos);
            recordResult.failedInSend = future.isDone() && calledBackInSend.get();
            return future;
        } catch (IllegalArgumentException refused) {
            throw new KafkaException(refused); // Apache's, when a batch is larger than the buffer
        }
    }

    @SuppressWarnings("removal") // the other way to a group's metadata is a running consumer
    private void end(Round round, RoundResult roundResult) {
        switch (round.ending) {
            case WAIT -> {}
            case FLUSH -> producer.flush();
            case CLOSE -> producer.close();
            case COMMIT -> commit(roundResult);
            case COMMIT_WITH_OFFSETS -> {
                TopicPartition source = new TopicPartition(roundResult.records.get(0).topic, 0);
                producer.sendOffsetsToTransaction(
                        Map.of(source, new OffsetAndMetadata(result.records.size())),
                        new ConsumerGroupMetadata("readers"));
                commit(roundResult);
            }
            case ABORT -> abort(roundResult);
        }
    }

    private void commit(RoundResult roundResult) {
        repeatOnTimeout(producer::commitTransaction);
        roundResult.committed = true;
    }

    private void abort(RoundResult roundResult) {
        try {
            repeatOnTimeout(producer::abortTransaction);
            roundResult.aborted = true;
        } catch (InterruptException outOfTime) {
            throw outOfTime;
        } catch (KafkaException | IllegalStateException thrown) {
            if (roundResult.thrown == null) roundResult.thrown = thrown;
        }
    }

    private void startFaults(Round round, int index) {
        for (ScheduledFault fault : round.faults) {
            if (fault.atRecord() != index) continue;
            Runnable end = fault.start().apply(cluster);
            if (fault.millis() == ScheduledFault.REST_OF_ROUND) {
                untimedFaults.add(end);
            } else {
                timedFaults.add(
                        CompletableFuture.runAsync(end, CompletableFuture.delayedExecutor(fault.millis(), MILLISECONDS))
                                .thenRun(() -> faultEndNanos.set(System.nanoTime())));
            }
        }
    }

    private static void failIfUnsent(RecordResult record, RuntimeException cause) {
        if (!record.accepted) record.outcome.completeExceptionally(cause);
    }

    private static void repeatOnTimeout(Runnable call) {
        try {
            call.run();
        } catch (TimeoutException first) {
            call.run();
        }
    }

    private static void await(Future<?> outcome) {
        try {
            outcome.get();
        } catch (ExecutionException failed) {
            // The callback has noted it.
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        }
    }

    static void sleep(long millis) {
        try {
            if (millis > 0) Thread.sleep(millis);
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        }
    }
}
