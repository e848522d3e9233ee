package io.sluice.cli.internal.input;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A key or a value: null, an array of its own, or a part of the read buffer. It is set anew for each line. */
final class Slice {
    private byte @Nullable [] bytes;
    private int from;
    private int length = -1;
    private boolean isBorrowed;

    /** Takes an array that no one will change. */
    void set(byte @Nullable [] whole) {
        bytes = whole;
        from = 0;
        length = whole == null ? -1 : whole.length;
        isBorrowed = false;
    }

    void borrow(byte[] buffer, int start, int end) {
        bytes = buffer;
        from = start;
        length = end - start;
        isBorrowed = true;
    }

    byte @Nullable [] bytes() {
        return bytes;
    }

    int from() {
        return from;
    }

    /** It is -1 for null. */
    int length() {
        return length;
    }

    /** An array that outlasts the line. */
    byte @Nullable [] toArray() {
        return isBorrowed && bytes != null ? Arrays.copyOfRange(bytes, from, from + length) : bytes;
    }
}
