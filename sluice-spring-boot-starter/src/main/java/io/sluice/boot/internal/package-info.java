/**
 * The Spring Boot starter. While the context starts, it puts a {@code SluiceProducerFactory} in the place of Boot's own
 * factory. Its health check runs on the thread that asks.
 *
 * <p>Boot 4 moved its Kafka and health classes to other packages. Only the classes named for one Boot may
 * name those, and those of the other Boot are never loaded. Read {@code ProducerFactoryReplacer} first.
 */
@NullMarked
package io.sluice.boot.internal;

import org.jspecify.annotations.NullMarked;
