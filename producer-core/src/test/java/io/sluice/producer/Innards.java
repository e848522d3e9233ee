package io.sluice.producer;

import io.sluice.idempotence.internal.sequence.ProducerId;
import io.sluice.producer.internal.config.Settings;
import io.sluice.producer.internal.network.Clock;
import io.sluice.producer.internal.network.Resolver;
import io.sluice.producer.internal.pipeline.Engine;
import io.sluice.producer.internal.sender.Mailbox;
import io.sluice.producer.internal.sender.Sender;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.junit.platform.commons.support.ReflectionSupport;

/** The few places where a story must reach past the API, such as to skip two billion sequence numbers. */
public final class Innards {
    private Innards() {}

    public static KafkaProducer<String, String> producer(Map<String, ?> settings, Clock clock, Resolver resolver) {
        return new KafkaProducer<>(
                Settings.parse(settings), new StringSerializer(), new StringSerializer(), clock, resolver);
    }

    @SuppressWarnings("unchecked") // the field has the producer's own type arguments
    public static <K, V> Engine<K, V> engineOf(KafkaProducer<K, V> producer) {
        return (Engine<K, V>) field(producer, "engine");
    }

    /** Wakes the Sender, and returns the time that it read for that turn. */
    public static long turnStartNanos(KafkaProducer<?, ?> producer) {
        return onSender(producer, sender -> (Long) field(sender, "nowNanos"));
    }

    /** When the Sender would next wake by itself. */
    public static long nextDeadlineNanos(KafkaProducer<?, ?> producer) {
        return onSender(producer, Sender::nextDeadlineNanos);
    }

    /** The id and epoch under which partition 0 of a topic numbers its batches. */
    public static ProducerId producerId(KafkaProducer<?, ?> producer, String topic) {
        return onSender(producer, sender -> (ProducerId) field(numbering(sender, topic), "producerId"));
    }

    public static int nextSequence(KafkaProducer<?, ?> producer, String topic) {
        return onSender(producer, sender -> (Integer) field(numbering(sender, topic), "nextSequence"));
    }

    /** Puts partition 0 of a topic where a long life would have brought it. */
    public static void age(KafkaProducer<?, ?> producer, String topic, int epoch, int nextSequence) {
        ProducerId aged = new ProducerId(producerId(producer, topic).id(), (short) epoch);
        onSender(producer, sender -> call(numbering(sender, topic), "startAt", aged, nextSequence));
    }

    private static Object numbering(Sender sender, String topic) {
        return field(field(call(field(sender, "lanes"), "find", topic, 0), "sequencer"), "numbering");
    }

    private static <T> T onSender(KafkaProducer<?, ?> producer, Function<Sender, T> work) {
        Sender sender = engineOf(producer).sender();
        Mailbox mailbox = (Mailbox) field(sender, "mailbox");
        return CompletableFuture.supplyAsync(() -> work.apply(sender), task -> mailbox.post(nowNanos -> task.run()))
                .join();
    }

    private static Object field(Object owner, String name) {
        try {
            Field field = owner.getClass().getDeclaredField(name);
            field.setAccessible(true);
            return field.get(owner);
        } catch (ReflectiveOperationException renamed) {
            throw new AssertionError(renamed);
        }
    }

    private static Object call(Object owner, String name, Object... arguments) {
        Method method = Arrays.stream(owner.getClass().getDeclaredMethods())
                .filter(declared -> declared.getName().equals(name))
                .findAny()
                .orElseThrow();
        return ReflectionSupport.invokeMethod(method, owner, arguments);
    }
}
