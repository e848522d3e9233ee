/**
 * The part of the agent that needs kafka-clients, slf4j and the adapter. Only an {@code IsolatedLoader} loads it, once
 * for each copy of kafka-clients, and it runs on the thread that constructs a producer. It may not touch the package
 * above, which that loader need not see. Read {@code ProducerSwitch} first.
 */
@NullMarked
package io.sluice.agent.internal.isolated;

import org.jspecify.annotations.NullMarked;
