/**
 * Nodes, topics and partitions: elections, replication and retention. It runs on the broker's one thread, changes
 * logs, and knows nothing of requests or connections. Start at {@link io.sluice.broker.internal.cluster.Partition}.
 */
package io.sluice.broker.internal.cluster;
