/**
 * Users, their credentials and denied topics, and each connection's login. It runs on the broker's one thread, and
 * uses {@code sasl} and the scheduler's time. Start at {@link io.sluice.broker.internal.security.Login}.
 */
package io.sluice.broker.internal.security;
