package io.sluice.broker;

import static java.util.Objects.requireNonNull;

import io.sluice.broker.internal.fault.Effect;
import io.sluice.broker.internal.fault.Target;
import io.sluice.broker.internal.net.NetworkLoop;
import io.sluice.protocol.internal.wire.ApiKey;
import java.time.Duration;
import java.util.Set;

/**
 * Some requests that have yet to come, and what could go wrong with them. Narrow them down, then name a fault:
 *
 * <pre>{@code
 * broker.onNext(PRODUCE).appendThenDisconnect();
 * Fault outage = broker.onEvery(PRODUCE).forTopic("orders").failWith(NOT_ENOUGH_REPLICAS);
 * }</pre>
 *
 * <p>For an API other than Produce, to append means to carry the request out. A request is struck by one fault at most:
 * the oldest that is aimed at it.
 */
public final class FutureRequests {
    private static final Set<ApiKey> AIMED_BY_TOPIC = Set.of(
            ApiKey.PRODUCE,
            ApiKey.FETCH,
            ApiKey.LIST_OFFSETS,
            ApiKey.METADATA,
            ApiKey.ADD_PARTITIONS_TO_TXN,
            ApiKey.TXN_OFFSET_COMMIT,
            ApiKey.OFFSET_COMMIT,
            ApiKey.OFFSET_FETCH);

    private final NetworkLoop loop;
    private final Target target;
    private final long count;

    FutureRequests(NetworkLoop loop, Target target, long count) {
        if (target.topic() != null && !AIMED_BY_TOPIC.contains(target.api())) {
            throw new IllegalArgumentException("A fault on " + target.api() + " cannot be narrowed to a topic");
        }
        this.loop = loop;
        this.target = target;
        this.count = count;
    }

    /** Only the requests that one node gets. */
    public FutureRequests atNode(int id) {
        loop.call(core -> core.node(id));
        return new FutureRequests(loop, target.onNode(id), count);
    }

    /**
     * Only the requests that name a topic. {@link #failWith} then spares their other topics.
     *
     * @throws IllegalArgumentException unless the API is Produce, Fetch, ListOffsets, Metadata, AddPartitionsToTxn,
     *     TxnOffsetCommit, OffsetCommit or OffsetFetch
     */
    public FutureRequests forTopic(String topic) {
        requireNonNull(topic, "topic");
        return new FutureRequests(loop, target.forTopic(topic), count);
    }

    /**
     * Only the requests that name a partition. {@link #failWith} then spares their other partitions.
     *
     * @throws IllegalArgumentException for Metadata, and for the APIs that {@link #forTopic} refuses
     */
    public FutureRequests forPartition(String topic, int partition) {
        requireNonNull(topic, "topic");
        Checks.within("The partition", partition, 0, Integer.MAX_VALUE);
        if (target.api() == ApiKey.METADATA) {
            throw new IllegalArgumentException("A METADATA request names no partitions; use forTopic");
        }
        return new FutureRequests(loop, target.forPartition(topic, partition), count);
    }

    /** Answers with an error, and appends nothing. */
    public Fault failWith(KafkaError error) {
        requireNonNull(error, "error");
        return arm(new Effect.Fail(error.code(), false));
    }

    /** Appends, and answers with an error all the same. */
    public Fault appendThenFailWith(KafkaError error) {
        requireNonNull(error, "error");
        return arm(new Effect.Fail(error.code(), true));
    }

    /** Closes the connection, and appends nothing. */
    public Fault disconnect() {
        return arm(new Effect.Disconnect(false));
    }

    /** Appends, and closes the connection instead of answering. */
    public Fault appendThenDisconnect() {
        return arm(new Effect.Disconnect(true));
    }

    /** Ignores the request and all that follows it on its connection, which stays open. */
    public Fault goSilent() {
        return arm(new Effect.GoSilent(false));
    }

    /** Appends, and then goes silent on that connection. */
    public Fault appendThenGoSilent() {
        return arm(new Effect.GoSilent(true));
    }

    /** Waits before it begins the request, which is then carried out even if the client has given up. */
    public Fault delay(Duration time) {
        return arm(new Effect.Delay(Checks.notNegative("The delay", time), false));
    }

    /** Appends at once, and answers late. */
    public Fault appendThenDelay(Duration time) {
        return arm(new Effect.Delay(Checks.notNegative("The delay", time), true));
    }

    /** Holds the request, with those behind it on its connection, until the fault is {@linkplain Fault#clear cleared}. */
    public Fault hold() {
        return arm(new Effect.Hold(false));
    }

    /** Closes the connection, and carries the request out when the fault is cleared: after its retry, say. */
    public Fault disconnectAndHold() {
        return arm(new Effect.Hold(true));
    }

    /** Closes the connection once half of the request has been read. A small request arrives in one piece, and is dropped. */
    public Fault cutRequest() {
        return arm(new Effect.CutRequest());
    }

    /** Appends, and closes the connection after half of the response. */
    public Fault cutResponse() {
        return arm(new Effect.CutResponse());
    }

    /** Answers with a throttle time, and does not read the connection for that long, as Kafka does over a quota. */
    public Fault throttle(Duration time) {
        return arm(new Effect.Throttle(Checks.notNegative("The throttle time", time)));
    }

    private Fault arm(Effect effect) {
        return new Fault(loop, loop.call(core -> core.faults().arm(target, effect, count)));
    }
}
