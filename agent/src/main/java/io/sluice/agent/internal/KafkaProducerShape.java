package io.sluice.agent.internal;

import static io.sluice.agent.internal.KafkaProducerTransformer.KAFKA_PRODUCER;

import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.FieldVisitor;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** What one release's {@code KafkaProducer} consists of, and which of its members need a branch. */
final class KafkaProducerShape extends ClassVisitor {
    private static final String PRODUCER_CONFIG = "(Lorg/apache/kafka/clients/producer/ProducerConfig;";

    /** These only call a longer overload. Left alone, they still reach a subclass's override, or a tracer's advice. */
    private static final Set<String> SHORT_OVERLOADS = Set.of(
            "send(Lorg/apache/kafka/clients/producer/ProducerRecord;)Ljava/util/concurrent/Future;",
            "sendOffsetsToTransaction(Ljava/util/Map;Ljava/lang/String;)V",
            "close()V");

    private static final Set<String> FORWARDED = Set.of(
            "send(Lorg/apache/kafka/clients/producer/ProducerRecord;Lorg/apache/kafka/clients/producer/Callback;)Ljava/util/concurrent/Future;",
            "flush()V",
            "partitionsFor(Ljava/lang/String;)Ljava/util/List;",
            "metrics()Ljava/util/Map;",
            "initTransactions()V",
            "beginTransaction()V",
            "sendOffsetsToTransaction(Ljava/util/Map;Lorg/apache/kafka/clients/consumer/ConsumerGroupMetadata;)V",
            "commitTransaction()V",
            "abortTransaction()V",
            "registerMetricForSubscription(Lorg/apache/kafka/common/metrics/KafkaMetric;)V",
            "unregisterMetricFromSubscription(Lorg/apache/kafka/common/metrics/KafkaMetric;)V",
            "clientInstanceId(Ljava/time/Duration;)Lorg/apache/kafka/common/Uuid;",
            "close(Ljava/time/Duration;)V");

    private final Map<String, String> fields = new LinkedHashMap<>();
    private final Set<String> startingConstructors = new HashSet<>();
    private String unknownMethod = "";

    KafkaProducerShape(ClassReader kafkaProducer) {
        super(Opcodes.ASM9);
        kafkaProducer.accept(this, ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
    }

    /** The descriptors of the instance fields, by name. */
    Map<String, String> fields() {
        return fields;
    }

    /** Whether this is a public constructor that starts Apache's machinery, rather than calling another public one. */
    boolean startsProducer(String name, String descriptor) {
        return name.equals("<init>") && startingConstructors.contains(descriptor);
    }

    boolean isForwarded(String name, String descriptor) {
        return FORWARDED.contains(name + descriptor);
    }

    /** A public method that would find no machinery behind it in a switched producer, or "" if there is none. */
    String unknownMethod() {
        return unknownMethod;
    }

    @Override
    public @Nullable FieldVisitor visitField(
            int access, String name, String descriptor, @Nullable String signature, @Nullable Object value) {
        if ((access & Opcodes.ACC_STATIC) == 0) fields.put(name, descriptor);
        return null;
    }

    @Override
    public @Nullable MethodVisitor visitMethod(
            int access, String name, String descriptor, @Nullable String signature, String @Nullable [] exceptions) {
        if ((access & (Opcodes.ACC_PUBLIC | Opcodes.ACC_STATIC)) != Opcodes.ACC_PUBLIC) return null;
        if (!name.equals("<init>")) {
            if (!isForwarded(name, descriptor) && !SHORT_OVERLOADS.contains(name + descriptor)) unknownMethod = name;
            return null;
        }
        return new MethodVisitor(api) {
            @Override
            public void visitMethodInsn(int opcode, String owner, String called, String takes, boolean isInterface) {
                if (owner.equals(KAFKA_PRODUCER) && called.equals("<init>") && takes.startsWith(PRODUCER_CONFIG)) {
                    startingConstructors.add(descriptor);
                }
            }
        };
    }
}
