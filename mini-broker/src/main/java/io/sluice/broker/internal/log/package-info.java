/**
 * One replica's batches, Kafka's checks on new ones, producers' sequences, compaction and topic settings. It runs on
 * the broker's one thread, is told the time, and knows nothing of other nodes. Start at
 * {@link io.sluice.broker.internal.log.Log}.
 */
package io.sluice.broker.internal.log;
