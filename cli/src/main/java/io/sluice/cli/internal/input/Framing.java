package io.sluice.cli.internal.input;

/** Where one record's bytes end and the next one's begin. */
public final class Framing {
    /** Lines as editors save them: they end in LF or CRLF, and the first may follow a byte-order mark. */
    public static final Framing LINES = new Framing(new byte[] {'\n'});

    /** All of an input is one record. */
    static final Framing WHOLE = new Framing(new byte[0]);

    private final byte[] delimiter;

    private Framing(byte[] delimiter) {
        this.delimiter = delimiter;
    }

    /** Splits at exactly these bytes, and leaves all others alone. */
    public static Framing at(byte[] delimiter) {
        return new Framing(delimiter);
    }

    byte[] delimiter() {
        return delimiter;
    }

    public boolean isWholeFile() {
        return this == WHOLE;
    }

    boolean isText() {
        return this == LINES;
    }
}
