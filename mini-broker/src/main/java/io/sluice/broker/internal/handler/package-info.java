/**
 * One handler per API, which turns a request into calls on the cluster and its coordinators. Each says what it does
 * not model. Handlers run on the broker's one thread, never block, and touch no connection. Start at
 * {@link io.sluice.broker.internal.handler.ProduceHandler}.
 */
package io.sluice.broker.internal.handler;
