package io.sluice.producer.internal.pipeline;

import io.sluice.producer.internal.network.Clock;
import io.sluice.producer.internal.network.Network;
import io.sluice.producer.internal.network.Offload;
import io.sluice.producer.internal.network.Resolver;
import io.sluice.producer.internal.sender.Mailbox;
import io.sluice.producer.internal.spool.SpoolEnvironment;
import java.util.concurrent.Executor;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Everything that the producer takes from the world. {@link ThreadedEngine} hands in sockets and threads; a simulation
 * hands in its own, and steps every stage on one thread.
 *
 * @param random used on the Sender thread only
 * @param offload runs blocking work, and reports through {@code mailbox}
 * @param helperThread compresses and splits batches, and places records that waited for metadata, one task at a time
 * @param completionThread runs callbacks, one task at a time and in order
 * @param spool the disk and its threads; null without {@code spool.dir}
 */
public record Environment(
        Clock clock,
        RandomGenerator random,
        Network network,
        Resolver resolver,
        Mailbox mailbox,
        Offload offload,
        Executor helperThread,
        Executor completionThread,
        @Nullable SpoolEnvironment spool) {}
