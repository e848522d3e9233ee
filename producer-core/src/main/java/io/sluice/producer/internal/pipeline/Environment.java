package io.sluice.producer.internal.pipeline;

import io.sluice.producer.internal.network.Clock;
import io.sluice.producer.internal.network.Network;
import io.sluice.producer.internal.network.Offload;
import io.sluice.producer.internal.network.Resolver;
import io.sluice.producer.internal.sender.Mailbox;
import java.util.concurrent.Executor;
import java.util.random.RandomGenerator;

/**
 * Everything that the producer takes from the world. {@link ThreadedEngine} hands in sockets and threads; a simulation
 * hands in its own, and steps every stage on one thread.
 *
 * @param random used on the Sender thread only
 * @param offload runs blocking work, and reports through {@code mailbox}
 * @param helperThread compresses and splits batches, and places records that waited for metadata, one task at a time
 * @param completionThread runs callbacks, one task at a time and in order
 */
public record Environment(
        Clock clock,
        RandomGenerator random,
        Network network,
        Resolver resolver,
        Mailbox mailbox,
        Offload offload,
        Executor helperThread,
        Executor completionThread) {}
