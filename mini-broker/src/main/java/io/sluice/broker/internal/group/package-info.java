/**
 * Consumer groups on the classic protocol, and their committed offsets. It runs on the broker's one thread, reads the
 * cluster, and knows nothing of messages. Start at {@link io.sluice.broker.internal.group.Group}.
 */
package io.sluice.broker.internal.group;
