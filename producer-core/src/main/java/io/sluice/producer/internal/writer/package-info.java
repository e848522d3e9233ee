/**
 * {@code RecordWriter}: one that appends straight to the accumulator, and one that goes through {@code send} for the sake
 * of plug-ins. They run on the writing thread. Read {@code DirectWriter} first.
 */
package io.sluice.producer.internal.writer;
