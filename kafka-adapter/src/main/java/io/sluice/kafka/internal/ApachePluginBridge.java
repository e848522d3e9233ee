package io.sluice.kafka.internal;

import io.sluice.kafka.FromApache;
import io.sluice.producer.internal.config.PluginBridge;
import org.apache.kafka.clients.producer.Partitioner;
import org.apache.kafka.clients.producer.ProducerInterceptor;
import org.apache.kafka.common.serialization.Serializer;
import org.jspecify.annotations.Nullable;

/** Applies {@link FromApache} to the plug-ins that the SDK's settings name. */
public final class ApachePluginBridge implements PluginBridge {
    public ApachePluginBridge() {}

    @Override
    public @Nullable Object wrap(Object plugin, Class<?> type) {
        if (type == io.sluice.producer.Serializer.class && plugin instanceof Serializer<?> serializer) {
            return FromApache.serializer(serializer);
        }
        if (type == io.sluice.producer.ProducerInterceptor.class && plugin instanceof ProducerInterceptor<?, ?> each) {
            return FromApache.interceptor(each);
        }
        if (type == io.sluice.producer.Partitioner.class && plugin instanceof Partitioner partitioner) {
            return FromApache.partitioner(partitioner);
        }
        return null;
    }
}
