/**
 * Timers and refusals, which every other package uses. It runs on the broker's one thread, reads no clock, and uses no
 * other package of the broker. Start at {@link io.sluice.broker.internal.base.Scheduler}.
 */
package io.sluice.broker.internal.base;
