/**
 * Decides what a transactional producer does next: which calls are legal, which request goes to a coordinator, and what
 * its response means. It has no thread, lock, socket or clock, and touches nothing but the protocol's messages.
 *
 * <p>Read {@link io.sluice.idempotence.internal.transaction.TransactionState} first, then {@code
 * TransactionStateMachine}, then one {@code TxnRequestHandler} for each request.
 */
package io.sluice.idempotence.internal.transaction;
