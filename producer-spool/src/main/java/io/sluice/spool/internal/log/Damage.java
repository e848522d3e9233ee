package io.sluice.spool.internal.log;

/** Bytes of a segment that are not what was written or, with an offset of -1, that are missing from those before it. */
public record Damage(String file, long offset, long bytes) {
    public String describe() {
        return offset < 0
                ? "the segments before " + file + " lack " + bytes + " bytes: one was cut short or removed"
                : file + " is damaged at offset " + offset + ", for " + bytes + " bytes";
    }
}
