/**
 * Records as lines of JSON: the one format of the spool's dead letters, of its export, and of the command's
 * {@code --failed} file.
 */
package io.sluice.spool.internal.envelope;
