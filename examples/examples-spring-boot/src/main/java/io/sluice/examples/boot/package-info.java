/**
 * A Spring Boot application whose {@code KafkaTemplate} sends through Sluice because the starter is on its class path. Its
 * code uses Spring's API alone. Read {@code ShopApplication}.
 */
package io.sluice.examples.boot;
