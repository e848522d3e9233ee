package io.sluice.cli.internal.produce;

/**
 * A line up to which a file is settled.
 *
 * @param source which of the files it is in, from 0
 * @param line its number, or 0 if no line of that file is settled
 * @param checksum of this line and all before it in its file
 */
record Place(int source, long line, long checksum) {
    static Place startOf(int source) {
        return new Place(source, 0, 0);
    }
}
