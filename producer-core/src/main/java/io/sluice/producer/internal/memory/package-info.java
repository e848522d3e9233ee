/**
 * {@code buffer.memory}: who may take how much of it, and the arrays that are reused within it. Any thread may call, per
 * chunk or batch, and per record only while it waits for metadata. It touches no other part of the producer. Read {@code MemoryBudget} first.
 */
package io.sluice.producer.internal.memory;
