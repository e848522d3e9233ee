/**
 * Turns the {@code ssl.*} and {@code sasl.*} settings into TLS engines and SASL clients. It reads files, fetches
 * tokens and asks the KDC, so it runs in the constructor and on the connections' worker threads, never on the
 * Sender's. It uses the settings, and no broker's socket. Read {@code Tls} and {@code Mechanisms} first.
 */
package io.sluice.producer.internal.security;
