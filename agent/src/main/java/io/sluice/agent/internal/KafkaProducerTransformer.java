package io.sluice.agent.internal;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;
import org.jspecify.annotations.Nullable;

/** Picks out every copy of {@code KafkaProducer} among the classes that the JVM loads. */
public final class KafkaProducerTransformer implements ClassFileTransformer {
    static final String KAFKA_PRODUCER = "org/apache/kafka/clients/producer/KafkaProducer";

    private KafkaProducerTransformer() {}

    public static void install(Instrumentation instrumentation) {
        // The JVM calls transformers that cannot retransform first. So OpenTelemetry's, which can, wraps its advice
        // around our branches, in whichever order the agents were named.
        instrumentation.addTransformer(new KafkaProducerTransformer(), false);

        String name = KAFKA_PRODUCER.replace('/', '.');
        for (Class<?> loaded : instrumentation.getAllLoadedClasses()) {
            if (loaded.getName().equals(name)) {
                Premain.stayOff("another agent has loaded KafkaProducer already; name Sluice's agent before it");
            }
        }
    }

    @Override
    public byte @Nullable [] transform(
            @Nullable ClassLoader loader,
            @Nullable String name,
            @Nullable Class<?> beingRedefined,
            @Nullable ProtectionDomain domain,
            byte[] classFile) {
        if (!KAFKA_PRODUCER.equals(name)) return null;
        try {
            return KafkaProducerRewriter.rewrite(classFile);
        } catch (RuntimeException | LinkageError failure) { // the JVM would drop it without a word
            Premain.stayOff("KafkaProducer could not be rewritten: " + failure);
            return null;
        }
    }
}
