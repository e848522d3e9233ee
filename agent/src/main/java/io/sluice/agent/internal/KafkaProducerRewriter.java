package io.sluice.agent.internal;

import static io.sluice.agent.internal.KafkaProducerTransformer.KAFKA_PRODUCER;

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
 * Gives {@code KafkaProducer} one more field, and a branch at the top of its constructor and its methods:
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
 * The new code names only types of the JDK and kafka-clients, so it links in any class loader.
 */
final class KafkaProducerRewriter extends ClassVisitor implements Opcodes {
    private static final String PRODUCER = "org/apache/kafka/clients/producer/Producer";
    private static final String DELEGATE = "sluice$producer";
    private static final String DELEGATE_TYPE = "L" + PRODUCER + ";";
    private static final String ASK = "sluice$ask";
    private static final String ASK_TYPE = "(Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;)Ljava/util/Map;";

    /** Tracing agents read these in every {@code send}, and trace nothing if they are null. */
    private static final List<String> READ_BY_TRACERS = List.of("clientId", "apiVersions", "producerConfig");

    private final KafkaProducerShape shape;

    private KafkaProducerRewriter(KafkaProducerShape shape, ClassWriter out) {
        super(ASM9, out);
        this.shape = shape;
    }

    /** Returns null if the class has been rewritten already, as when the agent is named twice. */
    static byte @Nullable [] rewrite(byte[] classFile) {
        ClassReader in = new ClassReader(classFile);
        KafkaProducerShape shape = new KafkaProducerShape(in);
        if (shape.fields().containsKey(DELEGATE)) return null;
        // Frames are written by hand: to compute them, ASM would load classes in the middle of loading this one.
        ClassWriter out = new ClassWriter(in, ClassWriter.COMPUTE_MAXS);
        in.accept(new KafkaProducerRewriter(shape, out), 0);
        return out.toByteArray();
    }

    @Override
    public MethodVisitor visitMethod(
            int access, String name, String descriptor, @Nullable String signature, String @Nullable [] exceptions) {
        MethodVisitor method = super.visitMethod(access, name, descriptor, signature, exceptions);
        boolean isConstructor = shape.startsProducer(name, descriptor);
        if (!isConstructor && !shape.isForwarded(name, descriptor)) return method;
        return new MethodVisitor(api, method) {
            @Override
            public void visitCode() {
                super.visitCode();
                if (isConstructor) writeConstructorBranch(method, descriptor);
                else writeMethodBranch(method, name, descriptor);
            }
        };
    }

    @Override
    public void visitEnd() {
        super.visitField(ACC_PRIVATE | ACC_FINAL | ACC_SYNTHETIC, DELEGATE, DELEGATE_TYPE, null, null)
                .visitEnd();
        writeAsk(super.visitMethod(ACC_PRIVATE | ACC_STATIC | ACC_SYNTHETIC, ASK, ASK_TYPE, null, null));
        super.visitEnd();
    }

    private void writeConstructorBranch(MethodVisitor code, String descriptor) {
        int parameters = Type.getArgumentCount(descriptor);
        for (int slot = 1; slot <= 3; slot++) {
            if (slot <= parameters) code.visitVarInsn(ALOAD, slot);
            else code.visitInsn(ACONST_NULL);
        }
        code.visitMethodInsn(INVOKESTATIC, KAFKA_PRODUCER, ASK, ASK_TYPE, false);
        int fieldsSlot = parameters + 1;
        code.visitVarInsn(ASTORE, fieldsSlot);
        code.visitVarInsn(ALOAD, fieldsSlot);
        Label apachesCode = new Label();
        code.visitJumpInsn(IFNULL, apachesCode);

        code.visitVarInsn(ALOAD, 0);
        code.visitMethodInsn(INVOKESPECIAL, "java/lang/Object", "<init>", "()V", false);
        writeAssignment(code, fieldsSlot, DELEGATE, DELEGATE_TYPE);
        for (String field : READ_BY_TRACERS) {
            String type = shape.fields().get(field);
            if (type != null) writeAssignment(code, fieldsSlot, field, type);
        }
        code.visitInsn(RETURN);
        resumeAt(code, apachesCode);
    }

    private static void writeAssignment(MethodVisitor code, int fieldsSlot, String field, String type) {
        code.visitVarInsn(ALOAD, 0);
        code.visitVarInsn(ALOAD, fieldsSlot);
        code.visitLdcInsn(field);
        code.visitMethodInsn(INVOKEINTERFACE, "java/util/Map", "get", "(Ljava/lang/Object;)Ljava/lang/Object;", true);
        code.visitTypeInsn(CHECKCAST, Type.getType(type).getInternalName());
        code.visitFieldInsn(PUTFIELD, KAFKA_PRODUCER, field, type);
    }

    private static void writeMethodBranch(MethodVisitor code, String name, String descriptor) {
        code.visitVarInsn(ALOAD, 0);
        code.visitFieldInsn(GETFIELD, KAFKA_PRODUCER, DELEGATE, DELEGATE_TYPE);
        Label apachesCode = new Label();
        code.visitJumpInsn(IFNULL, apachesCode);

        code.visitVarInsn(ALOAD, 0);
        code.visitFieldInsn(GETFIELD, KAFKA_PRODUCER, DELEGATE, DELEGATE_TYPE);
        for (int slot = 1; slot <= Type.getArgumentCount(descriptor); slot++) {
            code.visitVarInsn(ALOAD, slot); // no forwarded method takes a primitive
        }
        code.visitMethodInsn(INVOKEINTERFACE, PRODUCER, name, descriptor, true);
        code.visitInsn(Type.getReturnType(descriptor).getOpcode(IRETURN));
        resumeAt(code, apachesCode);
    }

    private static void resumeAt(MethodVisitor code, Label apachesCode) {
        code.visitLabel(apachesCode);
        code.visitFrame(F_SAME, 0, null, 0, null);
        code.visitInsn(NOP); // Apache's code may open with a frame too, and two cannot share an offset
    }

    /** Writes a call of {@link ConstructorHook}, found by name in the system class loader. Any failure gives null. */
    private void writeAsk(MethodVisitor code) {
        Label start = new Label();
        Label failed = new Label();
        code.visitCode();
        code.visitTryCatchBlock(start, failed, failed, null);
        code.visitLabel(start);
        String loader = "java/lang/ClassLoader";
        code.visitMethodInsn(INVOKESTATIC, loader, "getSystemClassLoader", "()Ljava/lang/ClassLoader;", false);
        code.visitLdcInsn("io.sluice.agent.internal.ConstructorHook");
        code.visitMethodInsn(INVOKEVIRTUAL, loader, "loadClass", "(Ljava/lang/String;)Ljava/lang/Class;", false);
        code.visitMethodInsn(INVOKEVIRTUAL, "java/lang/Class", "newInstance", "()Ljava/lang/Object;", false);
        code.visitTypeInsn(CHECKCAST, "java/util/function/Function");

        Object[] constants = {Type.getObjectType(KAFKA_PRODUCER), shape.unknownMethod()};
        code.visitInsn(ICONST_5);
        code.visitTypeInsn(ANEWARRAY, "java/lang/Object");
        for (int i = 0; i < 5; i++) {
            code.visitInsn(DUP);
            code.visitIntInsn(BIPUSH, i);
            if (i < 3) code.visitVarInsn(ALOAD, i);
            else code.visitLdcInsn(constants[i - 3]);
            code.visitInsn(AASTORE);
        }
        String apply = "(Ljava/lang/Object;)Ljava/lang/Object;";
        code.visitMethodInsn(INVOKEINTERFACE, "java/util/function/Function", "apply", apply, true);
        code.visitTypeInsn(CHECKCAST, "java/util/Map");
        code.visitInsn(ARETURN);

        code.visitLabel(failed);
        code.visitFrame(F_SAME1, 0, null, 1, new Object[] {"java/lang/Throwable"});
        code.visitInsn(ACONST_NULL);
        code.visitInsn(ARETURN);
        code.visitMaxs(0, 0);
        code.visitEnd();
    }
}
