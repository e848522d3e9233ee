package io.sluice.producer.internal.config;

import io.sluice.producer.Headers;
import io.sluice.producer.ProducerInterceptor;
import io.sluice.producer.RecordMetadata;
import io.sluice.producer.Serializer;

/** Tells whether a plug-in looks at headers, so that none are made or kept for one that does not. Ask once. */
public final class HeaderUse {
    private HeaderUse() {}

    /** Whether it overrides the form of {@link Serializer#serialize(String, Headers, Object)} that takes headers. */
    public static boolean by(Serializer<?> serializer) {
        return overrides(serializer, Serializer.class, "serialize", String.class, Headers.class, Object.class);
    }

    /** Whether it overrides the form of {@code onAcknowledgement} that takes headers. */
    public static boolean by(ProducerInterceptor<?, ?> interceptor) {
        return overrides(
                interceptor,
                ProducerInterceptor.class,
                "onAcknowledgement",
                RecordMetadata.class,
                Exception.class,
                Headers.class);
    }

    private static boolean overrides(Object plugin, Class<?> declarer, String method, Class<?>... parameters) {
        try {
            return plugin.getClass().getMethod(method, parameters).getDeclaringClass() != declarer;
        } catch (NoSuchMethodException e) {
            throw new LinkageError(declarer + " declares " + method, e);
        }
    }
}
