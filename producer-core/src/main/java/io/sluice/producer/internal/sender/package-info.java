/**
 * Takes batches from the accumulator to the brokers, and their outcomes to the completion thread. All of it belongs to
 * the Sender thread, but for {@code Mailbox} and {@code SenderCommands}, through which other threads speak to it. It never
 * blocks and runs no user code. Read {@code Sender} first, then {@code Scheduler} and {@code Dispatcher}.
 */
package io.sluice.producer.internal.sender;
