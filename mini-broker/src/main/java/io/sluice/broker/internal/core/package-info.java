/**
 * The cluster as its clients meet it, with no socket, thread or clock: frames go in, faults apply, and frames come
 * out. One thread drives it, either the network loop or a simulation. It may use every internal package but {@code
 * net}. Start at {@link io.sluice.broker.internal.core.ClusterCore}.
 */
package io.sluice.broker.internal.core;
