/**
 * A Kafka cluster inside this process, for tests, demos and development. Any thread may call it: each call runs on the
 * broker's one thread, and has taken effect when it returns. Start at {@link io.sluice.broker.MiniBroker}.
 */
package io.sluice.broker;
