package io.sluice.compression.internal;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Stores the 32-bit numbers that the framings put between blocks. */
final class Ints {
    private static final VarHandle BIG_ENDIAN = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);

    private Ints() {}

    static void putBigEndian(byte[] target, int position, int value) {
        BIG_ENDIAN.set(target, position, value);
    }

    static void putLittleEndian(byte[] target, int position, int value) {
        putBigEndian(target, position, Integer.reverseBytes(value));
    }
}
