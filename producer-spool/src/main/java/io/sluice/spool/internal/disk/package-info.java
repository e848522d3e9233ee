/**
 * The one directory that a spool lives in, behind an interface so that a simulation can crash it.
 *
 * <p>Every call blocks. This package knows files and bytes, and nothing of records. Read {@link
 * io.sluice.spool.internal.disk.Disk} first.
 */
package io.sluice.spool.internal.disk;
