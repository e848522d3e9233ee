package io.sluice.agent.internal;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;
import org.jspecify.annotations.Nullable;

/** Picks out every copy of {@code KafkaProducer}, and Flink's subclass of it, among the classes that the JVM loads. */
public final class KafkaProducerTransformer implements ClassFileTransformer {
    private KafkaProducerTransformer() {}

    /** Takes what follows the equals sign in {@code -javaagent}, or null. */
    public static void install(@Nullable String arguments, Instrumentation instrumentation) {
        AgentOptions options = AgentOptions.read(arguments, System.getProperties(), System.getenv());
        ConstructorHook.use(options);
        for (String problem : options.problems()) Premain.stayOff(problem);
        if (!options.isEnabled()) {
            // No class is rewritten, so this also rules the agent out as the cause of any trouble.
            Premain.stayOff(options.whyOff() + ", so Sluice " + ConstructorHook.RELEASE + " switches nothing. "
                    + Ruling.HOW_TO_DRAIN);
            return;
        }

        // The JVM calls transformers that cannot retransform first. So those of tracing agents, which can, wrap their
        // advice around our branches, in whichever order the agents were named.
        instrumentation.addTransformer(new KafkaProducerTransformer(), false);

        for (Class<?> loaded : instrumentation.getAllLoadedClasses()) {
            if (loaded.getName().endsWith(".clients.producer.KafkaProducer")) {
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
        if (name == null || name.startsWith("io/sluice/producer/")) return null; // the SDK has a KafkaProducer too
        try {
            if (name.endsWith(KafkaProducerShape.NAME_ENDING)) return KafkaProducerRewriter.rewrite(classFile);
            if (name.endsWith(FlinkProducerRewriter.NAME_ENDING)) return FlinkProducerRewriter.rewrite(classFile);
        } catch (RuntimeException | LinkageError failure) { // the JVM would drop it without a word
            Premain.stayOff(name.replace('/', '.') + " could not be rewritten: " + failure);
        }
        return null;
    }
}
