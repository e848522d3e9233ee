/**
 * The messages that a producer sends to coordinators. They are records that use only {@code message} and {@code wire},
 * on any thread. Start at {@link io.sluice.protocol.internal.message.transaction.EndTxnRequest}.
 */
package io.sluice.protocol.internal.message.transaction;
