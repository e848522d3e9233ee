package io.sluice.agent.internal;

import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * Puts code at the top of a method, which either returns or jumps to the method's own. Stack frames are written by hand:
 * to compute them, ASM would load other classes in the middle of loading this one.
 */
abstract class Branch extends MethodVisitor implements Opcodes {
    Branch(MethodVisitor method) {
        super(ASM9, method);
    }

    /** Writes the new code, which must leave the stack empty when it jumps to {@code originalCode}. */
    abstract void write(Label originalCode);

    @Override
    public void visitCode() {
        super.visitCode();
        Label originalCode = new Label();
        write(originalCode);
        visitLabel(originalCode);
        visitFrame(F_SAME, 0, null, 0, null);
        visitInsn(NOP); // the original code may open with a frame too, and two cannot share an offset
    }

    /** Ends a new method with an exception handler that returns null. */
    static void endWithNullHandler(MethodVisitor code, Label handler) {
        code.visitLabel(handler);
        code.visitFrame(F_SAME1, 0, null, 1, new Object[] {"java/lang/Throwable"});
        code.visitInsn(ACONST_NULL);
        code.visitInsn(ARETURN);
        code.visitMaxs(0, 0);
        code.visitEnd();
    }
}
