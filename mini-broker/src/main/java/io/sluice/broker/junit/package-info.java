/**
 * Hands a running mini-broker to JUnit 5 tests. It runs on JUnit's threads, and uses only the supported API. Start at
 * {@link io.sluice.broker.junit.MiniBrokerExtension}.
 */
package io.sluice.broker.junit;
