/** Judges settings without making a producer, for {@code sluice check} and for the agent's report-only mode. */
package io.sluice.producer.internal.preflight;
