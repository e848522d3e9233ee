/**
 * Parses and checks settings, and creates the plug-ins that they name. It runs on the thread that constructs the
 * producer; the result is immutable. It reads files and the environment, and knows no other part of the producer.
 * Each setting is a row in one of the classes named for its subject, from which the reference page is generated too.
 * Read {@code Settings} first.
 */
package io.sluice.producer.internal.config;
