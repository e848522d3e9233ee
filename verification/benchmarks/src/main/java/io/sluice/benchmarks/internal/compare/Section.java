package io.sluice.benchmarks.internal.compare;

import java.util.List;

/** Rows that answer one of a user's questions, and share a table in the docs. */
record Section(String name, List<Row> rows) {
    List<Result> among(List<Result> results) {
        return results.stream().filter(result -> rows.contains(result.row())).toList();
    }
}
