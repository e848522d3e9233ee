/**
 * The Java agent. It rewrites Apache's {@code KafkaProducer} as it loads, so that each instance can hand its calls to a
 * {@code SluiceProducer}. It runs on the threads that load that class and construct producers.
 *
 * <p>This package is on the application's class path, and may touch only the JDK and its own renamed copy of ASM. Read
 * {@code KafkaProducerRewriter} first, then {@code ConstructorHook}.
 */
@NullMarked
package io.sluice.agent.internal;

import org.jspecify.annotations.NullMarked;
