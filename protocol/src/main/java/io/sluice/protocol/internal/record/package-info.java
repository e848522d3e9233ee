/**
 * Record batches in format 2: writing records and headers, and reading them back. It works on its caller's thread and
 * bytes, and uses only the codecs and {@code wire}'s exception. Start at
 * {@link io.sluice.protocol.internal.record.RecordEncoder}.
 */
package io.sluice.protocol.internal.record;
