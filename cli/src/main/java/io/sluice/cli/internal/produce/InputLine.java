package io.sluice.cli.internal.produce;

/** A line of the input. */
record InputLine(String source, long line) {
    @Override
    public String toString() {
        return source + ":" + line;
    }
}
