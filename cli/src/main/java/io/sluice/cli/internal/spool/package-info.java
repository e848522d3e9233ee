/**
 * {@code sluice spool}: the directory of an application that is gone, looked into, exported or sent on.
 *
 * <p>It runs on the command's thread. Only {@code drain} changes the directory, and does so as a producer. Read {@link
 * io.sluice.cli.internal.spool.SpoolCommand} first.
 */
package io.sluice.cli.internal.spool;
