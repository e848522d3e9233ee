package io.sluice.producer.simulation;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * Loads a second copy of the project, in which the producer calls {@link Heap#allocate} wherever it allocates. The JDK and
 * libraries are not rewritten, so a call that may allocate inside them counts as an allocation just before the call.
 */
final class AllocationPoints extends ClassLoader {
    private static final String SIMULATION = "io.sluice.producer.simulation.";
    private static final String HEAP = "io/sluice/producer/simulation/Heap";

    /** The two copies of the simulation talk through these. */
    private static final List<String> SHARED =
            List.of(SIMULATION + "Simulation$Runner", SIMULATION + "Simulation$Result");

    private static final Pattern ALLOCATING_CALL = Pattern.compile(String.join(
            "|",
            "java/util/[\\w/]*(Collection|List|Set|Map|Queue|Deque)\\.(add\\w*|offer\\w*|push|put\\w*|compute\\w*|merge"
                    + "|of|copyOf|toArray|subList|stream|sort|removeIf|values|keySet|entrySet|newKeySet)",
            "java/\\S*\\.(iterator|listIterator)",
            "java/util/Arrays\\.(copyOf\\w*|asList|stream)",
            "java/util/Optional\\.(of\\w*|map)",
            "java/util/stream/.*",
            "java/util/concurrent/CompletableFuture\\.(completeExceptionally|\\w+Future|then\\w+|when\\w+|handle\\w*)",
            "java/util/concurrent/Executor\\w*\\.execute",
            "java/nio/ByteBuffer\\.(allocate\\w*|wrap|slice|duplicate|asReadOnlyBuffer)",
            "java/lang/(Long|Integer|Double)\\.(valueOf|toString)",
            "java/lang/String\\.(format\\w*|valueOf|join|substring|replace\\w*|getBytes|to\\w+Case|split)",
            "java/lang/ThreadLocal\\.(get|set)",
            "\\S*\\.clone",
            "org/slf4j/Logger\\.(info|warn|error)",
            "com/github/benmanes/.*\\.(get|put)"));

    /** These add only to a list that was made large enough. */
    private static final Set<String> PRESIZED = Set.of("BatchPreparer.giveBack");

    AllocationPoints() {
        super(AllocationPoints.class.getClassLoader());
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (!name.startsWith("io.sluice.") || SHARED.contains(name)) return super.loadClass(name, resolve);
        synchronized (getClassLoadingLock(name)) {
            Class<?> loaded = findLoadedClass(name);
            return loaded != null ? loaded : findClass(name);
        }
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        try (InputStream file = getResourceAsStream(name.replace('.', '/') + ".class")) {
            if (file == null) throw new ClassNotFoundException(name);
            byte[] code = isProducerCode(name) ? instrument(name, file.readAllBytes()) : file.readAllBytes();
            return defineClass(name, code, 0, code.length);
        } catch (IOException unreadable) {
            throw new ClassNotFoundException(name, unreadable);
        }
    }

    /** Includes the codecs and the protocol, which the mini-broker uses too. */
    static boolean isProducerCode(String className) {
        return className.startsWith("io.sluice.")
                && !className.startsWith("io.sluice.broker.")
                && !className.startsWith(SIMULATION);
    }

    private static byte[] instrument(String className, byte[] code) {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        String simpleName = className.substring(className.lastIndexOf('.') + 1);
        ClassVisitor visitor = new ClassVisitor(Opcodes.ASM9, writer) {
            @Override
            public MethodVisitor visitMethod(int access, String name, String type, String generic, String[] thrown) {
                MethodVisitor next = super.visitMethod(access, name, type, generic, thrown);
                return name.equals("<clinit>") ? new Initializer(next) : new Method(next, simpleName + "." + name);
            }
        };
        new ClassReader(code).accept(visitor, 0);
        return writer.toByteArray();
    }

    private static final class Method extends MethodVisitor {
        private final String name;
        private int line;

        Method(MethodVisitor next, String name) {
            super(Opcodes.ASM9, next);
            this.name = name;
        }

        @Override
        public void visitLineNumber(int number, Label start) {
            line = number;
            super.visitLineNumber(number, start);
        }

        /** The call follows the instruction, because stack map frames name a new object by its position. */
        @Override
        public void visitTypeInsn(int opcode, String type) {
            super.visitTypeInsn(opcode, type);
            if (opcode == Opcodes.NEW || opcode == Opcodes.ANEWARRAY) askTheHeap();
        }

        @Override
        public void visitIntInsn(int opcode, int operand) {
            if (opcode == Opcodes.NEWARRAY) askTheHeap();
            super.visitIntInsn(opcode, operand);
        }

        /** A lambda that captures something, or a concatenation. */
        @Override
        public void visitInvokeDynamicInsn(String method, String type, Handle bootstrap, Object... arguments) {
            if (!type.startsWith("()") && !method.equals("equals") && !method.equals("hashCode")) askTheHeap();
            super.visitInvokeDynamicInsn(method, type, bootstrap, arguments);
        }

        @Override
        public void visitMethodInsn(int opcode, String owner, String method, String type, boolean isInterface) {
            boolean isFree =
                    (method.equals("of") && type.startsWith("()")) || (method.equals("add") && PRESIZED.contains(name));
            if (!isFree && ALLOCATING_CALL.matcher(owner + "." + method).matches()) askTheHeap();
            super.visitMethodInsn(opcode, owner, method, type, isInterface);
        }

        private void askTheHeap() {
            super.visitLdcInsn(name + ":" + line);
            super.visitMethodInsn(Opcodes.INVOKESTATIC, HEAP, "allocate", "(Ljava/lang/String;)V", false);
        }
    }

    /** A class is initialised in one seed only, so what that allocates must not count, or seeds would not replay. */
    private static final class Initializer extends MethodVisitor {
        Initializer(MethodVisitor next) {
            super(Opcodes.ASM9, next);
        }

        @Override
        public void visitCode() {
            super.visitCode();
            super.visitMethodInsn(Opcodes.INVOKESTATIC, HEAP, "suspend", "()V", false);
        }

        @Override
        public void visitInsn(int opcode) {
            if (opcode == Opcodes.RETURN) {
                super.visitMethodInsn(Opcodes.INVOKESTATIC, HEAP, "resume", "()V", false);
            }
            super.visitInsn(opcode);
        }
    }
}
