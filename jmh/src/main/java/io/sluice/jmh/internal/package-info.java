/**
 * JMH benchmarks of the producer's stages, some beside Apache's client. They may use internal packages. Those with
 * {@code Ceiling} in their name each time one thread's work per record, whose inverse is the rate at which that thread
 * becomes the limit. Read {@code Orders} first, for the records that all of them use.
 */
package io.sluice.jmh.internal;
