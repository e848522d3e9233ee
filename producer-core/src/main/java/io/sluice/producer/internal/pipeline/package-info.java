/**
 * Puts the producer together and runs it: the {@code Engine} builds every part, {@code SendPath} is a record's way on the
 * caller's thread, and {@code ThreadedEngine} adds the threads and sockets. It may touch every other package, and none
 * touches it. Read {@code Engine} first.
 */
package io.sluice.producer.internal.pipeline;
