/**
 * The messages with which consumers find offsets. They are records that use only the protocol module, on any
 * thread. Start at {@link io.sluice.broker.internal.message.fetch.ListOffsetsRequest}.
 */
package io.sluice.broker.internal.message.fetch;
