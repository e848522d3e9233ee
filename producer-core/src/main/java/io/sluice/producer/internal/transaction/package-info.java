/**
 * Runs the transaction state machine of {@code producer-idempotence}: takes the application's calls on its threads,
 * and sends the machine's requests to their coordinators on the Sender's. It uses the brokers' connections, and reaches
 * records only through {@code TransactionManager.Host}.
 *
 * <p>Read {@link io.sluice.producer.internal.transaction.TransactionManager} first.
 */
package io.sluice.producer.internal.transaction;
