/**
 * {@code sluice spool}: the directory of an application that is gone, looked into, exported, sent on or thinned out.
 *
 * <p>It runs on the command's thread. Only {@code drain}, which is a producer, and {@code discard} change the directory. Read {@link
 * io.sluice.cli.internal.spool.SpoolCommand} first.
 */
package io.sluice.cli.internal.spool;
