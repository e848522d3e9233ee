package io.sluice.broker.internal.fuzz;

import java.util.Arrays;

/** Jazzer's entry point. An input's first byte chooses the parser, so that all share one slow start of the fuzzer. */
public final class Parsers {
    static final byte REQUEST = 0;
    static final byte RESPONSE = 1;
    static final byte BATCH = 2;

    private Parsers() {}

    public static void fuzzerTestOneInput(byte[] input) {
        if (input.length == 0) return;
        byte[] rest = Arrays.copyOfRange(input, 1, input.length);
        switch (input[0]) {
            case REQUEST -> RequestTarget.check(rest);
            case RESPONSE -> ResponseTarget.check(rest);
            default -> BatchTarget.check(rest);
        }
    }
}
