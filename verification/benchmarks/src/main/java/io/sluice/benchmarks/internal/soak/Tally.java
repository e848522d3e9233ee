package io.sluice.benchmarks.internal.soak;

import java.util.stream.Stream;

/** What became of the soak's records, according to their callbacks. */
record Tally(long sent, long acknowledged, long notWritten, long maybeWritten) {
    static Tally parse(String line) {
        long[] counts =
                Stream.of(line.split(" ", -1)).mapToLong(Long::parseLong).toArray();
        return new Tally(counts[0], counts[1], counts[2], counts[3]);
    }

    String toLine() {
        return sent + " " + acknowledged + " " + notWritten + " " + maybeWritten;
    }

    boolean accountsFor(long recordsInLog) {
        return acknowledged > 0
                && sent == acknowledged + notWritten + maybeWritten
                && recordsInLog >= acknowledged
                && recordsInLog <= acknowledged + maybeWritten;
    }
}
