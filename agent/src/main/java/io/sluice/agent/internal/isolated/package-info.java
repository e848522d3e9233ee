/**
 * The part of the agent that needs kafka-clients, slf4j and the adapter. Only an {@code IsolatedLoader} loads it, once
 * for each copy of kafka-clients, and it runs on the thread that constructs a producer. Of the package
 * above it may use only {@code Ruling}. Read {@code ProducerSwitch} first.
 */
@NullMarked
package io.sluice.agent.internal.isolated;

import org.jspecify.annotations.NullMarked;
