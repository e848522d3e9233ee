package io.sluice.cli.internal.common;

/** A subcommand whose options have been filled in. */
public interface Subcommand {
    /** Returns an {@link ExitCode}. */
    int run();
}
