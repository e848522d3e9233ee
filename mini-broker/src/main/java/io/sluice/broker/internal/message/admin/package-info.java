/**
 * The messages that create, change and describe topics, which a producer never sends. They are records that use only
 * the protocol module, on any thread. Start at {@link io.sluice.broker.internal.message.admin.CreateTopicsRequest}.
 */
package io.sluice.broker.internal.message.admin;
