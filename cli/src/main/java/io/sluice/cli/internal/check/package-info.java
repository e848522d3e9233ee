/**
 * {@code sluice check}. It drives the producer's own connection code from the main thread, and never writes to the
 * cluster. Read {@code CheckCommand} first.
 */
package io.sluice.cli.internal.check;
