package io.sluice.producer.internal.pipeline;

import io.sluice.producer.KafkaProducer;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Gives the adapter a producer's {@link Engine}. A public method on {@link KafkaProducer} would put the engine into the
 * supported API, so that class hands its package-private accessor to this one when it is loaded.
 */
public final class EngineAccess {
    private static volatile @Nullable Function<KafkaProducer<?, ?>, Engine<?, ?>> accessor;

    private EngineAccess() {}

    public static void register(Function<KafkaProducer<?, ?>, Engine<?, ?>> engineOfProducer) {
        accessor = engineOfProducer;
    }

    public static Engine<?, ?> engineOf(KafkaProducer<?, ?> producer) {
        return Objects.requireNonNull(accessor).apply(producer);
    }
}
