/**
 * The messages with which consumers read and find offsets. They are records that use only the protocol module, on any
 * thread. Start at {@link io.sluice.broker.internal.message.fetch.FetchRequest}.
 */
package io.sluice.broker.internal.message.fetch;
