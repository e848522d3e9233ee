/**
 * The top of the command: {@code Main} joins it to the process, and {@code Sluice} picks the subcommand and turns
 * what it throws into an exit code. Both run on the main thread. Each subcommand has a package of its own. Read
 * {@code Sluice} first.
 */
package io.sluice.cli.internal;
