/**
 * The parts of {@link io.sluice.producer.MockProducer}: its topics, its transaction and the running of its callbacks.
 * They have no thread and touch no other internal state. Read {@code MockCallbacks} first.
 */
package io.sluice.producer.internal.mock;
