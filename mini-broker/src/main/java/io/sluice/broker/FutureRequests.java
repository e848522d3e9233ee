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
    private static final int MAX_MESSAGE_CHARS = 1000;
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

    /**
     * Only the requests of a version above this one. With {@link #disconnect} or {@link #reset} that includes ApiVersions
     * requests too new for the node, which are otherwise answered with {@code UNSUPPORTED_VERSION}.
     */
    public FutureRequests aboveVersion(int version) {
        return new FutureRequests(
                loop, target.aboveVersion(Checks.within("The version", version, 0, Short.MAX_VALUE)), count);
    }

    /** Only the requests of more than this many bytes, counting the header but not the length in front of it. */
    public FutureRequests largerThan(int bytes) {
        return new FutureRequests(
                loop, target.largerThan(Checks.within("The size", bytes, 0, Integer.MAX_VALUE)), count);
    }

    /**
     * Only the requests with which a connection that has logged in does so again (KIP-368).
     *
     * @throws IllegalArgumentException unless the API is SaslHandshake or SaslAuthenticate
     */
    public FutureRequests reloginsOnly() {
        if (target.api() != ApiKey.SASL_HANDSHAKE && target.api() != ApiKey.SASL_AUTHENTICATE) {
            throw new IllegalArgumentException(
                    target.api() + " is no part of a login; use SASL_HANDSHAKE or SASL_AUTHENTICATE");
        }
        return new FutureRequests(loop, target.reloginsOnly(), count);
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

    /** Answers with an error code, which need not be one that Kafka has, and appends nothing. */
    public Fault failWithCode(int errorCode) {
        return arm(new Effect.Fail(checkCode(errorCode), false));
    }

    /** Appends, and answers all the same with an error code, which need not be one that Kafka has. */
    public Fault appendThenFailWithCode(int errorCode) {
        return arm(new Effect.Fail(checkCode(errorCode), true));
    }

    /**
     * Answers {@code SASL_AUTHENTICATION_FAILED} with this message, whatever the credentials, and closes the connection.
     *
     * @throws IllegalArgumentException unless the API is SaslAuthenticate, or if the message is over 1,000 characters
     */
    public Fault refuseLogin(String message) {
        Checks.within("The message's length", requireNonNull(message, "message").length(), 0, MAX_MESSAGE_CHARS);
        if (target.api() != ApiKey.SASL_AUTHENTICATE) {
            throw new IllegalArgumentException(target.api() + " cannot refuse a login; use SASL_AUTHENTICATE");
        }
        return arm(new Effect.RefuseLogin(message));
    }

    /** Resets the connection (TCP RST), and appends nothing. */
    public Fault reset() {
        return arm(new Effect.Reset());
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

    /**
     * Answers with a throttle time, and does not read the connection for that long, as Kafka does over a quota. Below
     * Produce 6 it waits first and then answers, as brokers of that age did.
     */
    public Fault throttle(Duration time) {
        return arm(new Effect.Throttle(Checks.notNegative("The throttle time", time)));
    }

    private static short checkCode(int errorCode) {
        if (errorCode == 0) {
            throw new IllegalArgumentException("The error code is 0, which means success; choose another");
        }
        return (short) Checks.within("The error code", errorCode, Short.MIN_VALUE, Short.MAX_VALUE);
    }

    private Fault arm(Effect effect) {
        return new Fault(loop, loop.call(core -> core.faults().arm(target, effect, count)));
    }
}
