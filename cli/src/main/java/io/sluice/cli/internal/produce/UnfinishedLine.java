package io.sluice.cli.internal.produce;

import java.util.Locale;

/** What to do with a last line that has no line end. Its writer may be half way through it, or may be done. */
enum UnfinishedLine {
    /** The user has not said which, so the run stops before the line and fails. */
    STOP,

    /** The file is still being written, and a later run sends the line once it is whole. */
    WAIT,

    /** The file is complete. */
    SEND;

    /** As it is typed, which is what completion offers. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
