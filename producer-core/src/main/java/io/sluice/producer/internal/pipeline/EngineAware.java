package io.sluice.producer.internal.pipeline;

/** A key serializer that is told its producer's engine. This is how the adapter reaches past the supported API. */
public interface EngineAware {
    /** Called once, before the producer's constructor returns. */
    void attach(Engine<?, ?> engine);
}
