/**
 * {@code buffer.memory}: who may take how much of it, and the arrays that are reused within it. Any thread may call, per
 * chunk or batch and never per record. It touches no other part of the producer. Read {@code MemoryBudget} first.
 */
package io.sluice.producer.internal.memory;
