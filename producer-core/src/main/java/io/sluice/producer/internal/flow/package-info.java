/**
 * The parts of {@link io.sluice.producer.SendProcessor}. They use only the supported API, and run on whichever thread
 * signals the stream, or on its executor. Read {@link io.sluice.producer.internal.flow.RecordStream} first.
 */
package io.sluice.producer.internal.flow;
