/**
 * What the subcommands share: the terminal, signals, the cluster's address and the producer's settings. Any thread
 * may use the terminal, and signal handlers run on a thread of their own. It knows no subcommand. Read {@code
 * ClientOptions} first.
 */
package io.sluice.cli.internal.common;
