package io.sluice.agent.internal;

import java.nio.charset.StandardCharsets;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * Points a class's calls of some static methods at methods of the same name in one of the agent's isolated classes. That
 * class says why.
 */
record CallRedirect(String owner, Set<String> methods, String newOwner) {
    static final CallRedirect LOGGERS = new CallRedirect(
            "org/slf4j/LoggerFactory", Set.of("getLogger"), "io/sluice/agent/internal/isolated/Loggers");

    static final CallRedirect NATIVE_LIBRARIES = new CallRedirect(
            "java/lang/System",
            Set.of("getProperty", "loadLibrary"),
            "io/sluice/agent/internal/isolated/NativeLibraries");

    byte[] apply(byte[] classFile) {
        // Few classes make these calls, and parsing the others would slow the start.
        if (!new String(classFile, StandardCharsets.ISO_8859_1).contains(owner)) return classFile;
        ClassReader in = new ClassReader(classFile);
        ClassWriter out = new ClassWriter(in, 0);
        in.accept(new Redirecting(out), 0);
        return out.toByteArray();
    }

    private final class Redirecting extends ClassVisitor {
        Redirecting(ClassWriter out) {
            super(Opcodes.ASM9, out);
        }

        @Override
        public MethodVisitor visitMethod(
                int access, String name, String descriptor, @Nullable String signature, String @Nullable [] thrown) {
            return new MethodVisitor(api, super.visitMethod(access, name, descriptor, signature, thrown)) {
                @Override
                public void visitMethodInsn(
                        int opcode, String callee, String called, String type, boolean isInterface) {
                    boolean redirected = callee.equals(owner) && methods.contains(called);
                    super.visitMethodInsn(opcode, redirected ? newOwner : callee, called, type, isInterface);
                }
            };
        }
    }
}
