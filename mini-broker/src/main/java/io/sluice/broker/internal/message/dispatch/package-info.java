/**
 * Finds the reader for a request of any API. It has no state, and uses only messages, on any thread. Start at
 * {@link io.sluice.broker.internal.message.dispatch.Requests}.
 */
package io.sluice.broker.internal.message.dispatch;
