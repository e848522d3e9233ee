package io.sluice.agent.internal;

import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** Makes one of Sluice's classes take its logger from {@code isolated.Loggers}, which says why. */
final class LoggerRedirect extends ClassVisitor {
    private static final String SLF4J = "org/slf4j/LoggerFactory";
    private static final String OURS = "io/sluice/agent/internal/isolated/Loggers";

    private LoggerRedirect(ClassWriter out) {
        super(Opcodes.ASM9, out);
    }

    static byte[] apply(byte[] classFile) {
        // Few classes log, and parsing the others would slow the start.
        if (!new String(classFile, StandardCharsets.ISO_8859_1).contains(SLF4J)) return classFile;
        ClassReader in = new ClassReader(classFile);
        ClassWriter out = new ClassWriter(in, 0);
        in.accept(new LoggerRedirect(out), 0);
        return out.toByteArray();
    }

    @Override
    public MethodVisitor visitMethod(
            int access, String name, String descriptor, @Nullable String signature, String @Nullable [] exceptions) {
        return new MethodVisitor(api, super.visitMethod(access, name, descriptor, signature, exceptions)) {
            @Override
            public void visitMethodInsn(int opcode, String owner, String called, String type, boolean isInterface) {
                boolean getsLogger = owner.equals(SLF4J) && called.equals("getLogger");
                super.visitMethodInsn(opcode, getsLogger ? OURS : owner, called, type, isInterface);
            }
        };
    }
}
