package io.sluice.agent.internal;

import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/**
 * Lets Flink's subclass of {@code KafkaProducer} be switched. To resume a transaction, it reads and writes the private
 * fields of Apache's {@code TransactionManager}, always through three helpers of its own. In a switched producer it is
 * handed {@code isolated.FlinkTransactions} as the manager, and the helpers ask that object in place of reflection:
 *
 * <pre>{@code
 * Object getTransactionManager() { if (sluice$transactions() != null) return sluice$transactions(); ... }
 * void flushNewPartitions()      { if (sluice$transactions() != null) return; ... } // Sluice's flush has done it
 *
 * static Object getField(Object o, String name)             { if (o instanceof BiConsumer) return o.apply(name); ... }
 * static void setField(Object o, String name, Object value) { if (o instanceof BiConsumer) o.accept(name, value); ... }
 * static Object invoke(Object o, String name, Object... a)  { if (o instanceof BiConsumer) return null; ... }
 * }</pre>
 *
 * Flink's own checks and state, which differ between its connectors, run unchanged.
 */
final class FlinkProducerRewriter extends ClassVisitor implements Opcodes {
    static final String NAME_ENDING = "/FlinkKafkaInternalProducer";

    private static final String MARK = "sluice$rewritten";
    private static final String TRANSACTIONS = KafkaProducerRewriter.TRANSACTIONS;
    private static final String GETTER_TYPE = "()Ljava/lang/Object;";
    private static final String BI_CONSUMER = "java/util/function/BiConsumer";

    private static final String GET_MANAGER = "getTransactionManager()Ljava/lang/Object;";
    private static final String FLUSH_PARTITIONS = "flushNewPartitions()V";
    private static final String GET_FIELD = "getField(Ljava/lang/Object;Ljava/lang/String;)Ljava/lang/Object;";
    private static final String SET_FIELD = "setField(Ljava/lang/Object;Ljava/lang/String;Ljava/lang/Object;)V";
    private static final String INVOKE =
            "invoke(Ljava/lang/Object;Ljava/lang/String;[Ljava/lang/Object;)Ljava/lang/Object;";

    /** Every field, method and state of Apache's that connectors 3.3 to 5.0 name. */
    private static final Set<String> KNOWN_NAMES = Set.of(("transactionManager producerIdAndEpoch producerId epoch"
                    + " transactionalId currentState txnPartitionMap reset transactionStarted transitionTo"
                    + " UNINITIALIZED INITIALIZING READY IN_TRANSACTION sender wakeup newPartitionsInTransaction"
                    + " isEmpty addPartitionsToTransactionHandler enqueueRequest result AddPartitionsToTxn")
            .split(" "));

    private final String subclass;
    private final Set<String> awaited =
            new HashSet<>(Set.of(GET_MANAGER, FLUSH_PARTITIONS, GET_FIELD, SET_FIELD, INVOKE));

    private FlinkProducerRewriter(String subclass, ClassWriter out) {
        super(ASM9, out);
        this.subclass = subclass;
    }

    /**
     * Returns null for a connector that names more of Apache's internals than we answer for, or has other helpers.
     * {@link PrivateAccess} then keeps its producers on Apache's client.
     */
    static byte @Nullable [] rewrite(byte[] classFile) {
        ClassReader in = new ClassReader(classFile);
        if (!in.getSuperName().endsWith(KafkaProducerShape.NAME_ENDING)) return null;
        ClassConstants constants = ClassConstants.of(in);
        if (constants.members().contains(TRANSACTIONS)) return null; // the agent was named twice
        for (String text : constants.strings()) {
            if (text.matches("\\w+") && !KNOWN_NAMES.contains(text)) return null;
        }
        ClassWriter out = new ClassWriter(in, ClassWriter.COMPUTE_MAXS);
        FlinkProducerRewriter rewriter = new FlinkProducerRewriter(in.getClassName(), out);
        in.accept(rewriter, 0);
        return rewriter.awaited.isEmpty() ? out.toByteArray() : null;
    }

    static boolean hasRewritten(Class<?> type) {
        if (!type.getName().replace('.', '/').endsWith(NAME_ENDING)) return false;
        try {
            return type.getDeclaredField(MARK).isSynthetic();
        } catch (NoSuchFieldException leftAlone) {
            return false;
        }
    }

    @Override
    public MethodVisitor visitMethod(
            int access, String name, String descriptor, @Nullable String signature, String @Nullable [] exceptions) {
        MethodVisitor method = super.visitMethod(access, name, descriptor, signature, exceptions);
        if (!awaited.remove(name + descriptor)) return method;
        return new Branch(method) {
            @Override
            void write(Label originalCode) {
                if ((access & ACC_STATIC) == 0) writeIfSwitched(method, name + descriptor, originalCode);
                else writeIfStandIn(method, name + descriptor, originalCode);
                method.visitInsn(Type.getReturnType(descriptor).getOpcode(IRETURN));
            }
        };
    }

    @Override
    public void visitEnd() {
        super.visitField(ACC_PRIVATE | ACC_STATIC | ACC_SYNTHETIC, MARK, "Z", null, null)
                .visitEnd();
        writeGetter(super.visitMethod(ACC_PRIVATE | ACC_SYNTHETIC, TRANSACTIONS, GETTER_TYPE, null, null));
        super.visitEnd();
    }

    private void writeIfSwitched(MethodVisitor code, String method, Label originalCode) {
        code.visitVarInsn(ALOAD, 0);
        code.visitMethodInsn(INVOKESPECIAL, subclass, TRANSACTIONS, GETTER_TYPE, false);
        code.visitJumpInsn(IFNULL, originalCode);
        if (method.equals(GET_MANAGER)) {
            code.visitVarInsn(ALOAD, 0);
            code.visitMethodInsn(INVOKESPECIAL, subclass, TRANSACTIONS, GETTER_TYPE, false);
        }
    }

    private static void writeIfStandIn(MethodVisitor code, String method, Label originalCode) {
        code.visitVarInsn(ALOAD, 0);
        code.visitTypeInsn(INSTANCEOF, BI_CONSUMER);
        code.visitJumpInsn(IFEQ, originalCode);
        if (method.equals(INVOKE)) {
            code.visitInsn(ACONST_NULL);
            return;
        }
        code.visitVarInsn(ALOAD, 0);
        code.visitVarInsn(ALOAD, 1);
        if (method.equals(GET_FIELD)) {
            String type = "(Ljava/lang/Object;)Ljava/lang/Object;";
            code.visitMethodInsn(INVOKEINTERFACE, "java/util/function/Function", "apply", type, true);
        } else {
            code.visitVarInsn(ALOAD, 2);
            code.visitMethodInsn(
                    INVOKEINTERFACE, BI_CONSUMER, "accept", "(Ljava/lang/Object;Ljava/lang/Object;)V", true);
        }
    }

    /** The field is missing if {@code KafkaProducer}, which loads after this class, could not be rewritten. */
    private void writeGetter(MethodVisitor code) {
        Label start = new Label();
        Label missing = new Label();
        code.visitCode();
        code.visitTryCatchBlock(start, missing, missing, "java/lang/NoSuchFieldError");
        code.visitLabel(start);
        code.visitVarInsn(ALOAD, 0);
        code.visitFieldInsn(GETFIELD, subclass, TRANSACTIONS, "Ljava/lang/Object;");
        code.visitInsn(ARETURN);
        Branch.endWithNullHandler(code, missing);
    }
}
