/**
 * The messages of consumer groups and their offsets. They are records that use only the protocol module, on any
 * thread. Start at {@link io.sluice.broker.internal.message.group.JoinGroupRequest}.
 */
package io.sluice.broker.internal.message.group;
