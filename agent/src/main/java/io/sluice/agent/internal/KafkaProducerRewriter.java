package io.sluice.agent.internal;

import static io.sluice.agent.internal.KafkaProducerShape.CHECK_SIZE;
import static io.sluice.agent.internal.KafkaProducerShape.DO_SEND;
import static io.sluice.agent.internal.KafkaProducerShape.SEND;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/**
 * Gives {@code KafkaProducer} a few more fields, and a branch at the top of its constructor and its methods:
 *
 * <pre>{@code
 * public KafkaProducer(Map settings, Serializer key, Serializer value) {
 *     Map fields = sluice$ask(settings, key, value); // see ConstructorHook
 *     if (fields != null) { super(); sluice$producer = fields.get("sluice$producer"); ...; return; }
 *     // Apache's code
 * }
 *
 * public void flush() {
 *     if (sluice$producer != null) { sluice$producer.flush(); return; }
 *     // Apache's code
 * }
 * }</pre>
 *
 * A record passes through the same three methods as in Apache's client, because tracing agents hook them: Datadog's and
 * OpenTelemetry's {@code send}, Elastic's and New Relic's {@code doSend}, and Datadog's Data Streams the last.
 *
 * <pre>{@code
 * send(record, callback):      return doSend(sluice$intercept.apply(record), callback);
 * doSend(record, callback):    Future sent = sluice$send.apply(record, callback);
 *                              ensureValidRecordSize(sluice$size.applyAsInt(record, sent));
 *                              return sent;
 * ensureValidRecordSize(size): return;
 * }</pre>
 *
 * The new code names only types of the JDK and kafka-clients, so it links in any class loader.
 */
final class KafkaProducerRewriter extends ClassVisitor implements Opcodes {
    /** Read by Flink's subclass: see {@link FlinkProducerRewriter}. */
    static final String TRANSACTIONS = "sluice$transactions";

    private static final String OBJECT = "Ljava/lang/Object;";
    private static final String ASK = "sluice$ask";
    private static final String ASK_TYPE = "(" + OBJECT + OBJECT + OBJECT + ")Ljava/util/Map;";

    private static final Added DELEGATE = new Added("sluice$producer", "org/apache/kafka/clients/producer/Producer");
    private static final Added INTERCEPT = new Added("sluice$intercept", "java/util/function/Function");
    private static final Added SEND_INTERCEPTED = new Added("sluice$send", "java/util/function/BiFunction");
    private static final Added SIZE = new Added("sluice$size", "java/util/function/ToIntBiFunction");
    private static final List<Added> ADDED =
            List.of(DELEGATE, INTERCEPT, SEND_INTERCEPTED, SIZE, new Added(TRANSACTIONS, "java/lang/Object"));

    /** Apache's fields that tracing agents read. They trace nothing if one is null. */
    private static final List<String> READ_BY_TRACERS =
            List.of("clientId", "apiVersions", "producerConfig", "metadata", "metrics");

    private final KafkaProducerShape shape;
    private final String owner;

    private KafkaProducerRewriter(KafkaProducerShape shape, String owner, ClassWriter out) {
        super(ASM9, out);
        this.shape = shape;
        this.owner = owner;
    }

    /** Returns null for another library's class of this name, and for one that has been rewritten already. */
    static byte @Nullable [] rewrite(byte[] classFile) {
        ClassReader in = new ClassReader(classFile);
        KafkaProducerShape shape = new KafkaProducerShape(in);
        if (!shape.isApaches() || shape.fields().containsKey(DELEGATE.name)) return null;
        ClassWriter out = new ClassWriter(in, ClassWriter.COMPUTE_MAXS);
        in.accept(new KafkaProducerRewriter(shape, in.getClassName(), out), 0);
        return out.toByteArray();
    }

    @Override
    public MethodVisitor visitMethod(
            int access, String name, String descriptor, @Nullable String signature, String @Nullable [] exceptions) {
        MethodVisitor code = super.visitMethod(access, name, descriptor, signature, exceptions);
        String method = shape.apachesForm(name, descriptor);
        boolean isConstructor = shape.startsProducer(method);
        if (!isConstructor && !shape.isForwarded(method) && !shape.isStepOfSend(method)) return code;
        return new Branch(code) {
            @Override
            void write(Label apachesCode) {
                if (isConstructor) {
                    writeConstruction(code, descriptor, apachesCode);
                } else {
                    writeRead(code, DELEGATE);
                    code.visitJumpInsn(IFNULL, apachesCode);
                    if (!shape.isStepOfSend(method)) {
                        writeForwarding(code, name, descriptor);
                    } else if (method.equals(SEND)) {
                        writeSend(code);
                    } else if (method.equals(DO_SEND)) {
                        writeDoSend(code);
                    }
                }
                code.visitInsn(Type.getReturnType(descriptor).getOpcode(IRETURN));
            }
        };
    }

    @Override
    public void visitEnd() {
        for (Added field : ADDED) {
            int visibility = field.name.equals(TRANSACTIONS) ? ACC_PROTECTED : ACC_PRIVATE;
            super.visitField(visibility | ACC_FINAL | ACC_SYNTHETIC, field.name, descriptorOf(field), null, null)
                    .visitEnd();
        }
        writeAsk(super.visitMethod(ACC_PRIVATE | ACC_STATIC | ACC_SYNTHETIC, ASK, ASK_TYPE, null, null));
        super.visitEnd();
    }

    private void writeConstruction(MethodVisitor code, String descriptor, Label apachesCode) {
        int parameters = Type.getArgumentCount(descriptor);
        for (int slot = 1; slot <= 3; slot++) {
            if (slot <= parameters) code.visitVarInsn(ALOAD, slot);
            else code.visitInsn(ACONST_NULL);
        }
        code.visitMethodInsn(INVOKESTATIC, owner, ASK, ASK_TYPE, false);
        int fieldsSlot = parameters + 1;
        code.visitVarInsn(ASTORE, fieldsSlot);
        code.visitVarInsn(ALOAD, fieldsSlot);
        code.visitJumpInsn(IFNULL, apachesCode);

        code.visitVarInsn(ALOAD, 0);
        code.visitMethodInsn(INVOKESPECIAL, "java/lang/Object", "<init>", "()V", false);
        for (Added field : ADDED) writeAssignment(code, fieldsSlot, field.name, descriptorOf(field));
        for (String field : READ_BY_TRACERS) {
            String type = shape.fields().get(field);
            if (type != null) writeAssignment(code, fieldsSlot, field, type);
        }
    }

    private void writeAssignment(MethodVisitor code, int fieldsSlot, String field, String type) {
        code.visitVarInsn(ALOAD, 0);
        code.visitVarInsn(ALOAD, fieldsSlot);
        code.visitLdcInsn(field);
        code.visitMethodInsn(INVOKEINTERFACE, "java/util/Map", "get", "(" + OBJECT + ")" + OBJECT, true);
        code.visitTypeInsn(CHECKCAST, Type.getType(type).getInternalName());
        code.visitFieldInsn(PUTFIELD, owner, field, type);
    }

    private void writeForwarding(MethodVisitor code, String name, String descriptor) {
        writeRead(code, DELEGATE);
        for (int slot = 1; slot <= Type.getArgumentCount(descriptor); slot++) {
            code.visitVarInsn(ALOAD, slot); // no forwarded method takes a primitive
        }
        code.visitMethodInsn(INVOKEINTERFACE, shape.relocation().apply(DELEGATE.type), name, descriptor, true);
    }

    private void writeSend(MethodVisitor code) {
        code.visitVarInsn(ALOAD, 0);
        writeRead(code, INTERCEPT);
        code.visitVarInsn(ALOAD, 1);
        code.visitMethodInsn(INVOKEINTERFACE, INTERCEPT.type, "apply", "(" + OBJECT + ")" + OBJECT, true);
        code.visitTypeInsn(CHECKCAST, shape.relocation().apply("org/apache/kafka/clients/producer/ProducerRecord"));
        code.visitVarInsn(ALOAD, 2);
        writePrivateCall(code, DO_SEND);
    }

    private void writeDoSend(MethodVisitor code) {
        int sentSlot = 3;
        writeRead(code, SEND_INTERCEPTED);
        code.visitVarInsn(ALOAD, 1);
        code.visitVarInsn(ALOAD, 2);
        code.visitMethodInsn(
                INVOKEINTERFACE, SEND_INTERCEPTED.type, "apply", "(" + OBJECT + OBJECT + ")" + OBJECT, true);
        code.visitTypeInsn(CHECKCAST, "java/util/concurrent/Future");
        code.visitVarInsn(ASTORE, sentSlot);

        code.visitVarInsn(ALOAD, 0);
        writeRead(code, SIZE);
        code.visitVarInsn(ALOAD, 1);
        code.visitVarInsn(ALOAD, sentSlot);
        code.visitMethodInsn(INVOKEINTERFACE, SIZE.type, "applyAsInt", "(" + OBJECT + OBJECT + ")I", true);
        writePrivateCall(code, CHECK_SIZE);
        code.visitVarInsn(ALOAD, sentSlot);
    }

    private void writePrivateCall(MethodVisitor code, String method) {
        int nameEnd = method.indexOf('(');
        String descriptor = shape.relocation().apply(method.substring(nameEnd));
        code.visitMethodInsn(INVOKESPECIAL, owner, method.substring(0, nameEnd), descriptor, false);
    }

    private void writeRead(MethodVisitor code, Added field) {
        code.visitVarInsn(ALOAD, 0);
        code.visitFieldInsn(GETFIELD, owner, field.name, descriptorOf(field));
    }

    private String descriptorOf(Added field) {
        return "L" + shape.relocation().apply(field.type) + ";";
    }

    /**
     * Writes a call of {@link ConstructorHook}, found by name in the system class loader. If the call fails, the result
     * is null. If it returns an exception, that is thrown.
     */
    private void writeAsk(MethodVisitor code) {
        Label start = new Label();
        Label answered = new Label();
        Label failed = new Label();
        code.visitCode();
        code.visitTryCatchBlock(start, answered, failed, null);
        code.visitLabel(start);
        String loader = "java/lang/ClassLoader";
        code.visitMethodInsn(INVOKESTATIC, loader, "getSystemClassLoader", "()Ljava/lang/ClassLoader;", false);
        code.visitLdcInsn("io.sluice.agent.internal.ConstructorHook");
        code.visitMethodInsn(INVOKEVIRTUAL, loader, "loadClass", "(Ljava/lang/String;)Ljava/lang/Class;", false);
        code.visitMethodInsn(INVOKEVIRTUAL, "java/lang/Class", "newInstance", "()" + OBJECT, false);
        code.visitTypeInsn(CHECKCAST, "java/util/function/Function");

        Object[] constants = {
            Type.getObjectType(owner), shape.unknownMethod(), shape.relocation().encode()
        };
        code.visitIntInsn(BIPUSH, 3 + constants.length);
        code.visitTypeInsn(ANEWARRAY, "java/lang/Object");
        for (int i = 0; i < 3 + constants.length; i++) {
            code.visitInsn(DUP);
            code.visitIntInsn(BIPUSH, i);
            if (i < 3) code.visitVarInsn(ALOAD, i);
            else code.visitLdcInsn(constants[i - 3]);
            code.visitInsn(AASTORE);
        }
        code.visitMethodInsn(
                INVOKEINTERFACE, "java/util/function/Function", "apply", "(" + OBJECT + ")" + OBJECT, true);
        code.visitLabel(answered);

        Label noException = new Label();
        code.visitInsn(DUP);
        code.visitTypeInsn(INSTANCEOF, "java/lang/RuntimeException");
        code.visitJumpInsn(IFEQ, noException);
        code.visitTypeInsn(CHECKCAST, "java/lang/RuntimeException");
        code.visitInsn(ATHROW);
        code.visitLabel(noException);
        code.visitFrame(F_SAME1, 0, null, 1, new Object[] {"java/lang/Object"});
        code.visitTypeInsn(CHECKCAST, "java/util/Map");
        code.visitInsn(ARETURN);
        Branch.endWithNullHandler(code, failed);
    }

    /** A field that the agent adds. Its type is under Apache's name, whatever this copy's is. */
    private record Added(String name, String type) {}
}
