package io.sluice.producer.simulation;

import io.sluice.producer.Callback;
import io.sluice.producer.Delivery;
import io.sluice.producer.DeliveryException;
import io.sluice.producer.Header;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.Reason;
import io.sluice.producer.RecordHeader;
import io.sluice.producer.RecordMetadata;
import io.sluice.producer.TopicPartition;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** Makes records, sends them, and writes down what the application is told. */
final class History {
    static final String HEADER = "trace";

    final List<SentRecord> records = new ArrayList<>();

    private final World world;
    private final Dice dice;
    private final RandomGenerator noise;
    private final int badPercent;
    private final int writerPercent;
    private final int pacedPercent;
    private final Map<String, SimulatedWriter> writers = new LinkedHashMap<>();
    private final Map<String, Integer> resumes = new HashMap<>();
    private Consumer<SentRecord> failureListener = sent -> {};
    private int callbacks;

    History(World world) {
        this.world = world;
        this.dice = world.dice;
        this.noise = dice.split();
        this.pacedPercent = world.scenario.isStormy() ? dice.oneOf(0, 0, 0, 30) : 0;
        this.writerPercent = dice.oneOf(0, 0, 50, 50, 100);
        this.badPercent = world.scenario.isStormy() ? dice.oneOf(0, 0, 0, 2, world.scenario.transactional ? 2 : 10) : 0;
    }

    void onFailure(Consumer<SentRecord> listener) {
        failureListener = listener;
    }

    /** A small, good record for one partition. It is not sent yet. */
    SentRecord plain(SimulatedProducer producer, Scenario.Topic topic, @Nullable Integer partition, int valueBytes) {
        SentRecord sent = new SentRecord(records.size(), producer, topic, world.nanoTime());
        sent.partition = partition;
        sent.value = ByteBuffer.allocate(valueBytes).putInt(sent.number).array();
        sent.timestamp = world.currentTimeMillis();
        sent.mustSucceed = world.scenario.faults == Scenario.FaultLevel.NONE;
        return sent;
    }

    /** A record of any shape, now and then a bad one. It is not sent yet. */
    SentRecord any(SimulatedProducer producer) {
        Scenario.Topic topic = dice.oneOf(world.scenario.topics);
        Integer partition = dice.percent(50) ? dice.between(0, topic.partitions() - 1) : null;
        SentRecord sent = plain(producer, topic, partition, dice.oneOf(4, 20, 60, 200));
        if (dice.percent(50)) sent.key = new byte[] {(byte) dice.between(0, 9)};
        if (dice.percent(15)) sent.header = new byte[] {(byte) sent.number, 1};
        if (dice.percent(15)) sent.timestamp -= dice.between(1, 100_000);
        if (dice.percent(badPercent)) makeBad(sent);
        if (sent.isBad || dice.percent(30)) makeIncompressible(sent);
        return sent;
    }

    void makeIncompressible(SentRecord sent) {
        noise.nextBytes(sent.value);
        ByteBuffer.wrap(sent.value).putInt(sent.number);
    }

    private void makeBad(SentRecord sent) {
        sent.isBad = true;
        if (dice.percent(60)) {
            sent.timestamp += Duration.ofHours(3).toMillis();
        } else {
            sent.value = new byte[Math.min(sent.topic.maxMessageBytes(), Scenario.MAX_REQUEST_BYTES) + 1];
        }
    }

    /** If the producer throws an exception, the record is not part of history. */
    void send(SimulatedProducer producer, SentRecord sent) {
        producer.noteUseOf(sent.topic.name());
        sent.resumesBefore = resumes.getOrDefault(sent.topic.name(), 0);
        byte[] value = sent.value.clone();
        List<Header> headers = sent.header == null ? null : List.of(new RecordHeader(HEADER, sent.header));
        Long timestamp = sent.timestamp == world.currentTimeMillis() ? null : sent.timestamp;
        sent.viaWriter = dice.percent(writerPercent);
        try {
            if (!sent.viaWriter) {
                sendRecord(
                        producer,
                        sent,
                        new ProducerRecord<>(sent.topic.name(), sent.partition, timestamp, sent.key, value, headers));
            } else if (!writerOf(producer, sent.topic).tryWrite(sent, value, timestamp)) {
                onHandedBack(producer, sent, Reason.BUFFER_FULL, "writer: a record was handed back");
            }
        } catch (OutOfMemoryError error) {
            onHandedBack(producer, sent, Reason.PRODUCER_FAILED, "memory: send threw");
        }
        sent.accepted = sent.callbacks == 0;
        records.add(sent);
        Arrays.fill(value, (byte) -1); // the caller may reuse its arrays
        world.trace(() -> "sent " + sent.number + " to " + sent.topic.name() + "-" + sent.partition);
    }

    private void sendRecord(SimulatedProducer producer, SentRecord sent, ProducerRecord<byte[], byte[]> record) {
        Callback callback = (metadata, failure) -> onOutcome(producer, sent, metadata, (DeliveryException) failure);
        if (!dice.percent(pacedPercent)) {
            sent.future = producer.trySend(record, callback);
            return;
        }
        producer.sendPaced(record, (metadata, failure) -> {
            callback.onCompletion(metadata, failure);
            sent.completeOwnFuture();
        });
        sent.makeOwnFuture();
    }

    /** The application will take the record for unsent, so it is held to the same checks as one that was refused. */
    private void onHandedBack(SimulatedProducer producer, SentRecord sent, Reason reason, String event) {
        world.note(event);
        sent.handedBack = true;
        if (sent.callbacks == 0) {
            var metadata = new RecordMetadata(new TopicPartition(sent.topic.name(), -1), -1, -1, -1, -1);
            var failure = new DeliveryException(event, reason, Delivery.NOT_WRITTEN, metadata, 0, null, null);
            onOutcome(producer, sent, metadata, failure);
        }
        sent.future = CompletableFuture.failedFuture(sent.failure);
    }

    private SimulatedWriter writerOf(SimulatedProducer producer, Scenario.Topic topic) {
        world.events.add("writer: used");
        return writers.computeIfAbsent(
                producer.instance + topic.name(), key -> new SimulatedWriter(world, this, producer, topic));
    }

    Collection<SimulatedWriter> writers() {
        return writers.values();
    }

    void resume(SimulatedProducer producer, Scenario.Topic topic) {
        resumes.merge(topic.name(), 1, Integer::sum);
        world.trace(() -> "resume " + topic.name());
        producer.resume(topic.name());
    }

    /** Flushes, and checks that the flush outlasts the callbacks of all that was sent before it. */
    void flush(SimulatedProducer producer, Runnable then) {
        int sentBefore = records.size();
        var flushed = producer.flush().thenRun(() -> {
            for (SentRecord sent : records.subList(0, sentBefore)) {
                if (sent.instance == producer.instance && !sent.future.isDone()) {
                    world.complain("Promise 1: flush returned before the outcome of " + sent);
                }
            }
        });
        world.when(flushed, failure -> then.run());
    }

    void onOutcome(
            SimulatedProducer producer, SentRecord sent, RecordMetadata metadata, @Nullable DeliveryException failure) {
        if (sent.future != null && sent.future.isDone()) {
            world.complain("Promise 1: the future was complete before the callback of " + sent);
        }
        sent.callbacks++;
        sent.callbackPosition = callbacks++;
        sent.calledBackNanos = world.nanoTime();
        sent.decidedNanos = sent.future == null ? world.nanoTime() : producer.decidedNanos();
        sent.metadata = metadata;
        sent.failure = failure;
        world.fingerprint(sent.number * 31L
                + (failure == null ? metadata.offset() : ~failure.reason().ordinal()));
        world.trace(() -> "outcome of " + sent);
        if (failure != null) {
            world.events.add("outcome: " + failure.reason() + ", " + failure.delivery());
            failureListener.accept(sent);
        }
    }
}
