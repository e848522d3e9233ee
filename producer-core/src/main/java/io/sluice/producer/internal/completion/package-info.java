/**
 * Tells records their outcomes: callbacks, futures, writers' listeners, and the flushes that wait for them. Callers
 * register here as they append; the completion thread does the telling. It knows nothing of bytes or brokers. Read {@code
 * BatchListener} first, then {@code BatchRecipients}.
 */
package io.sluice.producer.internal.completion;
