/**
 * JUnit extensions that apply to every test in Apache Kafka's test jar, as {@code META-INF/services} lists them. Read
 * {@link io.sluice.apachetests.ExpectedFailures} first.
 */
@NullMarked
package io.sluice.apachetests;

import org.jspecify.annotations.NullMarked;
