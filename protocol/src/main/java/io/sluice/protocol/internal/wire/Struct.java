package io.sluice.protocol.internal.wire;

/** A message, or a group of fields inside one. */
@FunctionalInterface
public interface Struct {
    /** Writes the fields that this version has, and leaves out the others. */
    void writeTo(WireWriter out, short version);

    /** The shape of each struct's static {@code readFrom}. Fields that the version lacks get their defaults. */
    @FunctionalInterface
    interface Reader<T> {
        T readFrom(WireReader in, short version);
    }
}
