package io.sluice.producer.simulation;

import io.sluice.producer.DeliveryException;
import io.sluice.producer.Header;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.RecordHeader;
import io.sluice.producer.RecordMetadata;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** Makes records, sends them, and writes down what the application is told. */
final class History {
    static final String HEADER = "trace";

    final List<Sent> records = new ArrayList<>();

    /** What went wrong inside callbacks, where throwing would only be logged. */
    final List<String> complaints = new ArrayList<>();

    private final World world;
    private final Dice dice;
    private final RandomGenerator noise;
    private final int badPercent;
    private Consumer<Sent> failureListener = sent -> {};
    private int callbacks;

    History(World world) {
        this.world = world;
        this.dice = world.dice;
        this.noise = dice.split();
        this.badPercent = world.scenario.isStormy() ? dice.oneOf(0, 0, 0, 2, world.scenario.transactional ? 2 : 10) : 0;
    }

    void onFailure(Consumer<Sent> listener) {
        failureListener = listener;
    }

    /** A small, good record for one partition. It is not sent yet. */
    Sent plain(SimulatedProducer producer, Scenario.Topic topic, @Nullable Integer partition, int valueBytes) {
        Sent sent = new Sent(records.size(), producer.instance, topic, world.nanoTime());
        sent.partition = partition;
        sent.value = ByteBuffer.allocate(valueBytes).putInt(sent.number).array();
        sent.timestamp = world.currentTimeMillis();
        sent.mustSucceed = world.scenario.weather == Scenario.Weather.CALM;
        return sent;
    }

    /** A record of any shape, now and then a bad one. It is not sent yet. */
    Sent any(SimulatedProducer producer) {
        Scenario.Topic topic = dice.oneOf(world.scenario.topics);
        Integer partition = dice.percent(50) ? dice.between(0, topic.partitions() - 1) : null;
        Sent sent = plain(producer, topic, partition, dice.oneOf(4, 20, 60, 200));
        if (dice.percent(50)) sent.key = new byte[] {(byte) dice.between(0, 9)};
        if (dice.percent(15)) sent.header = new byte[] {(byte) sent.number, 1};
        if (dice.percent(15)) sent.timestamp -= dice.between(1, 100_000);
        if (dice.percent(badPercent)) spoil(sent);
        if (sent.isBad || dice.percent(30)) makeIncompressible(sent);
        return sent;
    }

    void makeIncompressible(Sent sent) {
        noise.nextBytes(sent.value);
        ByteBuffer.wrap(sent.value).putInt(sent.number);
    }

    private void spoil(Sent sent) {
        sent.isBad = true;
        if (dice.percent(60)) {
            sent.timestamp += Duration.ofHours(3).toMillis();
        } else {
            sent.value = new byte[Math.min(sent.topic.maxMessageBytes(), Scenario.MAX_REQUEST_BYTES) + 1];
        }
    }

    /** If the producer throws, the record is not part of history. */
    void send(SimulatedProducer producer, Sent sent) {
        byte[] value = sent.value.clone();
        List<Header> headers = sent.header == null ? null : List.of(new RecordHeader(HEADER, sent.header));
        Long timestamp = sent.timestamp == world.currentTimeMillis() ? null : sent.timestamp;
        sent.future = producer.trySend(
                new ProducerRecord<>(sent.topic.name(), sent.partition, timestamp, sent.key, value, headers),
                (metadata, failure) -> onOutcome(producer, sent, metadata, (DeliveryException) failure));
        sent.accepted = sent.callbacks == 0;
        records.add(sent);
        Arrays.fill(value, (byte) -1); // the caller may reuse its arrays
        world.trace(() -> "sent " + sent.number + " to " + sent.topic.name() + "-" + sent.partition);
    }

    /** Flushes, and checks that the flush outlasts the callbacks of all that was sent before it. */
    void flush(SimulatedProducer producer, Runnable then) {
        int sentBefore = records.size();
        var flushed = producer.flush().thenRun(() -> {
            for (Sent sent : records.subList(0, sentBefore)) {
                if (sent.instance == producer.instance && !sent.future.isDone()) {
                    complaints.add("Promise 1: flush returned before the outcome of " + sent);
                }
            }
        });
        world.when(flushed, failure -> then.run());
    }

    private void onOutcome(
            SimulatedProducer producer, Sent sent, RecordMetadata metadata, @Nullable DeliveryException failure) {
        if (sent.future != null && sent.future.isDone()) {
            complaints.add("Promise 1: the future was complete before the callback of " + sent);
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
