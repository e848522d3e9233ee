package io.sluice.agent.internal;

import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.FieldVisitor;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * What one copy of {@code KafkaProducer} consists of, and which of its members need a branch. A method is given as its
 * name and descriptor, under Apache's names: see {@link #apachesForm}.
 */
final class KafkaProducerShape extends ClassVisitor {
    /** The part of the class's name that survives shading. */
    static final String NAME_ENDING = "/producer/KafkaProducer";

    static final String SEND =
            "send(Lorg/apache/kafka/clients/producer/ProducerRecord;Lorg/apache/kafka/clients/producer/Callback;)Ljava/util/concurrent/Future;";
    static final String DO_SEND = "doSend" + SEND.substring("send".length());
    static final String CHECK_SIZE = "ensureValidRecordSize(I)V";

    private static final Set<String> STEPS_OF_SEND = Set.of(SEND, DO_SEND, CHECK_SIZE);
    private static final String INNER_CONSTRUCTOR = "<init>(Lorg/apache/kafka/clients/producer/ProducerConfig;";

    /** These only call a longer overload. Left alone, they still reach a subclass's override, or a tracer's advice. */
    private static final Set<String> SHORT_OVERLOADS = Set.of(
            "send(Lorg/apache/kafka/clients/producer/ProducerRecord;)Ljava/util/concurrent/Future;",
            "sendOffsetsToTransaction(Ljava/util/Map;Ljava/lang/String;)V",
            "close()V");

    private static final Set<String> FORWARDED = Set.of(
            SEND,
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

    private final String className;
    private final Map<String, String> fields = new LinkedHashMap<>();
    private final Set<String> startingConstructors = new HashSet<>();
    private final Set<String> stepsOfSend = new HashSet<>();
    private @Nullable Relocation relocation;
    private String unknownMethod = "";

    KafkaProducerShape(ClassReader kafkaProducer) {
        super(Opcodes.ASM9);
        className = kafkaProducer.getClassName();
        kafkaProducer.accept(this, ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
    }

    /** Other libraries have a {@code producer.KafkaProducer} too, Sluice's SDK among them. */
    boolean isApaches() {
        return fields.getOrDefault("accumulator", "").endsWith("/producer/internals/RecordAccumulator;");
    }

    /** Tells from the types of two fields where the common package and slf4j are. A class lists its fields first. */
    Relocation relocation() {
        if (relocation == null) {
            relocation = new Relocation(List.of(
                    className.substring(0, className.length() - NAME_ENDING.length() + 1),
                    packageOf("metrics", "metrics/Metrics;"),
                    packageOf("log", "Logger;")));
        }
        return relocation;
    }

    String apachesForm(String name, String descriptor) {
        return name + relocation().undo(descriptor);
    }

    /** The descriptors of the instance fields, by name. */
    Map<String, String> fields() {
        return fields;
    }

    /** Whether this is a public constructor that starts Apache's machinery, rather than calling another public one. */
    boolean startsProducer(String method) {
        return startingConstructors.contains(method);
    }

    boolean isForwarded(String method) {
        return FORWARDED.contains(method);
    }

    /** In a vendor's build that lacks one of the steps, {@code send} is forwarded like any other method. */
    boolean isStepOfSend(String method) {
        return stepsOfSend.contains(method) && stepsOfSend.equals(STEPS_OF_SEND);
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
        if (!isApaches()) return null;
        String method = apachesForm(name, descriptor);
        if (STEPS_OF_SEND.contains(method)) stepsOfSend.add(method);
        if ((access & (Opcodes.ACC_PUBLIC | Opcodes.ACC_STATIC)) != Opcodes.ACC_PUBLIC) return null;
        if (!name.equals("<init>")) {
            if (!isForwarded(method) && !SHORT_OVERLOADS.contains(method)) unknownMethod = name;
            return null;
        }
        return new MethodVisitor(api) {
            @Override
            public void visitMethodInsn(int opcode, String owner, String called, String takes, boolean isInterface) {
                if (owner.equals(className) && apachesForm(called, takes).startsWith(INNER_CONSTRUCTOR)) {
                    startingConstructors.add(method);
                }
            }
        };
    }

    private String packageOf(String field, String typeEnding) {
        String type = fields.getOrDefault(field, "");
        if (!type.endsWith("/" + typeEnding)) throw new IllegalStateException("its field " + field + " is unusual");
        return type.substring("L".length(), type.length() - typeEnding.length());
    }
}
