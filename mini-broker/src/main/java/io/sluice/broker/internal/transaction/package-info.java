/**
 * The transaction coordinator, for both versions of the protocol. It runs on the broker's one thread, writes markers
 * to partitions, and knows nothing of messages. Start at
 * {@link io.sluice.broker.internal.transaction.TransactionCoordinator}.
 */
package io.sluice.broker.internal.transaction;
