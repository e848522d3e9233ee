package io.sluice.producer;

import io.sluice.idempotence.internal.sequence.Numbering;
import io.sluice.idempotence.internal.sequence.ProducerId;
import io.sluice.producer.internal.config.Settings;
import io.sluice.producer.internal.network.Clock;
import io.sluice.producer.internal.network.Resolver;
import io.sluice.producer.internal.pipeline.Engine;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongFunction;

/** The few places where a story must reach past the API, such as to skip two billion sequence numbers. */
public final class ProducerProbe {
    private ProducerProbe() {}

    public static KafkaProducer<String, String> producer(Map<String, ?> settings, Clock clock, Resolver resolver) {
        return new KafkaProducer<>(
                Settings.parse(settings), new StringSerializer(), new StringSerializer(), clock, resolver);
    }

    public static <K, V> Engine<K, V> engineOf(KafkaProducer<K, V> producer) {
        return producer.engine();
    }

    /** Wakes the Sender, and returns the time that it read for that turn. */
    public static long turnStartNanos(KafkaProducer<?, ?> producer) {
        return onSender(producer, nowNanos -> nowNanos);
    }

    /** When the Sender would next wake by itself. */
    public static long nextDeadlineNanos(KafkaProducer<?, ?> producer) {
        return onSender(producer, nowNanos -> producer.engine().sender().nextDeadlineNanos());
    }

    /** The id and epoch under which partition 0 of a topic numbers its batches. */
    public static ProducerId producerId(KafkaProducer<?, ?> producer, String topic) {
        return onSender(producer, nowNanos -> numbering(producer, topic).producerId());
    }

    public static int nextSequence(KafkaProducer<?, ?> producer, String topic) {
        return onSender(producer, nowNanos -> numbering(producer, topic).nextSequence());
    }

    /** Whether the Sender has the topic's first partition. It lets go of that only together with the spool's state of it. */
    public static boolean knowsPartitionsOf(KafkaProducer<?, ?> producer, String topic) {
        return onSender(producer, nowNanos -> producer.engine().partitions().find(topic, 0) != null);
    }

    /** Puts partition 0 of a topic where a long life would have brought it. */
    public static void age(KafkaProducer<?, ?> producer, String topic, int epoch, int nextSequence) {
        numberAs(producer, topic, new ProducerId(producerId(producer, topic).id(), (short) epoch), nextSequence);
    }

    /** Has partition 0 of a topic go on under these numbers. */
    public static void numberAs(KafkaProducer<?, ?> producer, String topic, ProducerId id, int nextSequence) {
        onSender(producer, nowNanos -> {
            numbering(producer, topic).startAt(id, nextSequence);
            return null;
        });
    }

    private static Numbering numbering(KafkaProducer<?, ?> producer, String topic) {
        return producer.engine().partitions().find(topic, 0).numbering();
    }

    private static <T> T onSender(KafkaProducer<?, ?> producer, LongFunction<T> work) {
        CompletableFuture<Long> turn = new CompletableFuture<>();
        CompletableFuture<T> result = turn.thenApply(work::apply);
        producer.engine().mailbox().post(turn::complete);
        return result.join();
    }
}
