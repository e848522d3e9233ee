package io.sluice.spool.internal.log;

import io.sluice.spool.internal.format.Entry.Records;

/** Where in a segment the records from position {@code first} on lie. */
record Location(long first, int records, long offset, int bytes, long storedMillis) {
    static Location of(Records entry, long offset, int bytes) {
        return new Location(entry.first(), entry.shape().records(), offset, bytes, entry.storedMillis());
    }

    long end() {
        return first + records;
    }
}
