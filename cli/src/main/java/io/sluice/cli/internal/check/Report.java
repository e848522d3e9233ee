package io.sluice.cli.internal.check;

import io.sluice.cli.internal.common.Escaped;
import io.sluice.cli.internal.common.Units;
import java.io.PrintStream;

/** Prints findings as they are made, and counts them. */
final class Report {
    private static final int SUBJECT_COLUMNS = 11;

    private final PrintStream out;
    private int warnings;
    private boolean failed;

    Report(PrintStream out) {
        this.out = out;
    }

    void pass(String subject, String fact) {
        print("ok    ", subject, fact);
    }

    void warn(String subject, String risk, String cure) {
        warnings++;
        print("WARN  ", subject, risk);
        print("      ", "", "Cure: " + cure);
    }

    void fail(String subject, String cause, String cure) {
        failed = true;
        print("FAIL  ", subject, cause);
        print("      ", "", "Cure: " + cure);
    }

    boolean hasFailed() {
        return failed;
    }

    boolean hasWarnings() {
        return warnings > 0;
    }

    void conclude() {
        if (failed) {
            out.println("A producer with these settings would fail.");
        } else {
            out.println(
                    warnings == 0 ? "No problem found." : "No failure, but " + Units.count(warnings, "warning") + ".");
        }
    }

    private void print(String verdict, String subject, String text) {
        out.println(verdict + subject + " ".repeat(SUBJECT_COLUMNS - subject.length()) + Escaped.of(text));
    }
}
