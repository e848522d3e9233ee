package io.sluice.kafka;

import io.sluice.producer.Serializer;
import io.sluice.producer.internal.pipeline.Engine;
import io.sluice.producer.internal.pipeline.EngineAware;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The core's key serializer. It passes bytes through, and is there for the two things that the core tells it. */
final class CoreLink implements Serializer<byte[]>, EngineAware {
    private final PluginHost host;
    private @Nullable Engine<?, ?> engine;

    CoreLink(PluginHost host) {
        this.host = host;
    }

    @Override
    public void attach(Engine<?, ?> engine) {
        this.engine = engine;
    }

    Engine<?, ?> engine() {
        return Objects.requireNonNull(engine);
    }

    @Override
    public byte @Nullable [] serialize(String topic, byte @Nullable [] data) {
        return data;
    }

    /**
     * The core closes its serializers after the last callback, even when {@code close} was called from a callback and
     * has long returned. That is the moment to close Apache's plug-ins too.
     */
    @Override
    public void close() {
        host.close();
    }
}
