package io.sluice.producer.internal.transaction;

import io.sluice.idempotence.internal.transaction.Recipient;
import io.sluice.idempotence.internal.transaction.Recipient.Location;
import io.sluice.idempotence.internal.transaction.ResponseAction;
import io.sluice.idempotence.internal.transaction.TransactionProtocol;
import io.sluice.idempotence.internal.transaction.TransactionStateMachine;
import io.sluice.idempotence.internal.transaction.TxnRequestHandler;
import io.sluice.producer.internal.config.DeliverySettings;
import io.sluice.producer.internal.config.Settings;
import io.sluice.producer.internal.connection.BrokerConnection;
import io.sluice.producer.internal.connection.ConnectionFailure;
import io.sluice.producer.internal.connection.ResponseHandler;
import io.sluice.producer.internal.connection.UnsupportedVersionFailure;
import io.sluice.producer.internal.metadata.Broker;
import io.sluice.producer.internal.metadata.Brokers;
import io.sluice.producer.internal.network.Backoff;
import io.sluice.protocol.internal.message.Request;
import io.sluice.protocol.internal.message.Response;
import io.sluice.protocol.internal.message.transaction.TxnOffsetCommitRequest;
import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** Sends the state machine's requests to their coordinators, one at a time, finding them first. Sender thread only. */
final class CoordinatorClient {
    private static final long NEVER = Long.MAX_VALUE;
    private static final long MIN_BACKOFF_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    private final Brokers brokers;
    private final TransactionManager manager;
    private final Runnable retryHeldPartitions;
    private final long maxBackoffNanos;
    private final Backoff backoff;

    private final MarkerWait markerWait;
    private final AddPartitionsPolicy addPolicy = new AddPartitionsPolicy();

    private final Map<Recipient<?>, Location> locations = new HashMap<>();

    private final ConsumedTopicIds consumedTopics = new ConsumedTopicIds();
    private boolean isInFlight;
    private long sentNanos;
    private long deadlineNanos = NEVER;

    /** When to ask whether a coordinator that we cannot connect to has moved. */
    private long findAgainNanos = NEVER;

    // Read by a caller that has timed out.
    private volatile @Nullable Recipient<?> awaited;
    private volatile @Nullable String lastProblem;

    CoordinatorClient(
            Settings settings,
            Brokers brokers,
            RandomGenerator random,
            TransactionManager manager,
            Runnable retryHeldPartitions) {
        this.brokers = brokers;
        this.manager = manager;
        this.retryHeldPartitions = retryHeldPartitions;
        maxBackoffNanos = Math.max(settings.nanos(DeliverySettings.RETRY_BACKOFF_MAX_MS), MIN_BACKOFF_NANOS);
        long firstNanos = Math.max(settings.nanos(DeliverySettings.RETRY_BACKOFF_MS), MIN_BACKOFF_NANOS);
        firstNanos = Math.min(firstNanos, maxBackoffNanos);
        backoff = new Backoff(firstNanos, maxBackoffNanos, random);
        markerWait = new MarkerWait(firstNanos);
    }

    /** The newest version of a request that both we and the broker know, or -1. */
    static int newestVersion(BrokerConnection connection, ApiKey api) {
        try {
            return connection.version(api);
        } catch (UnsupportedVersionFailure none) {
            return -1;
        }
    }

    long nextDeadlineNanos() {
        return deadlineNanos;
    }

    /** Whom we are waiting for and what went wrong last, or null if no coordinator is holding us up. Thread-safe. */
    @Nullable
    String describeWait() {
        Recipient<?> recipient = awaited;
        String problem = lastProblem;
        return recipient == null ? null : recipient + (problem == null ? "" : " (last error: " + problem + ")");
    }

    @Nullable
    String lastProblem() {
        return lastProblem;
    }

    /** See {@link AddPartitionsPolicy}. */
    boolean addsByRequest(int leaderId, long nowNanos) {
        boolean markersMayBePending = markerWait.markersMayBePending(addPolicy.shortestRoundTripNanos(), nowNanos);
        return addPolicy.addsByRequest(leaderId, markersMayBePending);
    }

    /** Keeps the addresses from piling up in a producer that takes one transactional id after another. */
    void forgetLocations() {
        locations.clear();
    }

    void advance(long nowNanos) {
        deadlineNanos = NEVER;
        if (isInFlight) {
            return;
        }
        TxnRequestHandler<?> next = manager.nextRequest();
        long backoffEndNanos = Math.max(backoff.endNanos(), markerWait.endNanos());
        awaited = next == null ? null : next.recipient();
        if (next == null) {
            findAgainNanos = NEVER;
            lastProblem = null;
        } else if (nowNanos < backoffEndNanos) {
            deadlineNanos = backoffEndNanos;
        } else {
            sendOrFind(next.recipient(), nowNanos);
        }
    }

    private void sendOrFind(Recipient<?> recipient, long nowNanos) {
        Location at = locations.get(recipient);
        if (at != null) {
            BrokerConnection connection =
                    brokers.at(at.nodeId(), at.host(), at.port()).connection();
            connection.connect(nowNanos);
            if (connection.canSend(nowNanos)) {
                sendNextRequest(recipient, connection, nowNanos);
                return;
            }
            noteConnectionFailure();
            findAgainNanos = Math.min(findAgainNanos, nowNanos + Math.min(maxBackoffNanos, NEVER - nowNanos));
            if (nowNanos < findAgainNanos) {
                deadlineNanos = findAgainNanos;
                return;
            }
            if (brokers.lastFailure() == null) {
                lastProblem = "no connection to " + connection.address();
            }
        }
        Broker any = brokers.anyReady(nowNanos);
        if (any != null) {
            find(recipient, any.connection(), nowNanos);
        } else {
            noteConnectionFailure();
        }
    }

    private void noteConnectionFailure() {
        ConnectionFailure failure = brokers.lastFailure();
        if (failure != null) {
            lastProblem = failure.getMessage();
        }
    }

    private void sendNextRequest(Recipient<?> recipient, BrokerConnection connection, long nowNanos) {
        findAgainNanos = NEVER;
        deadlineNanos = nowNanos; // look again at once if nothing is sent after all
        CoordinatorRequest<?> request = manager.updateAndGet(machine -> {
            int level = connection.featureLevel(TransactionProtocol.FEATURE);
            machine.onFeatures(connection.featuresEpoch(), TransactionProtocol.ofFeatureLevel(level));
            machine.onVersions(api -> newestVersion(connection, api));
            TxnRequestHandler<?> next = nextRequestFor(recipient, machine);
            return next == null ? null : prepare(next, connection);
        });
        if (request != null) {
            request.sendOn(connection, nowNanos);
        }
    }

    /** Asks again, because the application may have aborted since we chose this coordinator. */
    private static @Nullable TxnRequestHandler<?> nextRequestFor(
            Recipient<?> recipient, TransactionStateMachine machine) {
        TxnRequestHandler<?> next = machine.nextRequest();
        return next != null && next.recipient().equals(recipient) ? next : null;
    }

    private <R extends Response> @Nullable CoordinatorRequest<R> prepare(
            TxnRequestHandler<R> handler, BrokerConnection connection) {
        try {
            short version = connection.version(handler.apiKey(), handler.minVersion(), handler.maxVersion());
            return new CoordinatorRequest<>(handler, handler.startAttempt(), version);
        } catch (UnsupportedVersionFailure tooOld) {
            handler.onBrokerTooOld();
            return null;
        }
    }

    private <R extends Response> void find(Recipient<R> recipient, BrokerConnection connection, long nowNanos) {
        Request<R> lookup = recipient.lookup();
        ApiKey api = lookup.apiKey();
        try {
            short version = connection.version(api, recipient.minLookupVersion(), api.maxVersion());
            findAgainNanos = NEVER;
            isInFlight = true;
            sentNanos = nowNanos;
            connection.send(lookup, version, true, new LookupHandler<>(recipient), nowNanos);
        } catch (UnsupportedVersionFailure tooOld) {
            failNextRequest(recipient, TxnRequestHandler::onBrokerTooOld);
            deadlineNanos = nowNanos;
        }
    }

    private void failNextRequest(Recipient<?> recipient, Consumer<TxnRequestHandler<?>> failure) {
        manager.update(machine -> {
            TxnRequestHandler<?> next = nextRequestFor(recipient, machine);
            if (next != null) {
                failure.accept(next);
            }
        });
    }

    private void onRequestEnded(
            Recipient<?> recipient, ResponseAction action, @Nullable String problem, long nowNanos) {
        isInFlight = false;
        deadlineNanos = nowNanos;
        lastProblem = problem;
        switch (action) {
            case DONE, GIVE_UP -> backoff.reset();
            case RETRY_SOON -> markerWait.onBusy(nowNanos);
            case RETRY -> backoff.start(nowNanos);
            case FIND_RECIPIENT -> {
                locations.remove(recipient);
                backoff.start(nowNanos);
            }
        }
    }

    /** One of the machine's requests. It is built under the manager's monitor, and sent outside it. */
    private final class CoordinatorRequest<R extends Response> implements ResponseHandler<R> {
        private final TxnRequestHandler<R> handler;
        private final Request<R> request;
        private final short version;

        CoordinatorRequest(TxnRequestHandler<R> handler, Request<R> request, short version) {
            this.handler = handler;
            this.request = request;
            this.version = version;
        }

        void sendOn(BrokerConnection connection, long nowNanos) {
            isInFlight = true;
            sentNanos = nowNanos;
            deadlineNanos = NEVER;
            if (request instanceof TxnOffsetCommitRequest commit
                    && version >= ConsumedTopicIds.FIRST_VERSION_WITH_IDS) {
                sendWithTopicIds(commit, connection, nowNanos);
            } else {
                connection.send(request, version, true, this, nowNanos);
            }
        }

        /** If ids have to be looked up first, nothing else is sent now, and the machine offers the commit again afterwards. */
        @SuppressWarnings("unchecked") // the copy is of the same type as this request
        private void sendWithTopicIds(TxnOffsetCommitRequest commit, BrokerConnection connection, long nowNanos) {
            LongConsumer resume = endedNanos -> {
                isInFlight = false;
                deadlineNanos = endedNanos;
            };
            if (!consumedTopics.lookUpMissing(commit, connection, resume, nowNanos)) {
                connection.send((Request<R>) consumedTopics.withIds(commit), version, true, this, nowNanos);
            }
        }

        @Override
        public void onResponse(R response, long nowNanos) {
            addPolicy.onAnswered(nowNanos - sentNanos);
            ErrorCode error = handler.errorOf(response);
            if (error == ErrorCode.UNKNOWN_TOPIC_ID) consumedTopics.onUnknownId();
            ResponseAction action = manager.updateAndGet(machine -> handler.onResponse(response));
            String problem = error == ErrorCode.NONE ? null : error + " to " + handler.apiKey();
            onRequestEnded(handler.recipient(), action, problem, nowNanos);
            if (action == ResponseAction.DONE) {
                if (handler.apiKey() == ApiKey.END_TXN) {
                    markerWait.onTransactionEnded(nowNanos - sentNanos - addPolicy.shortestRoundTripNanos(), nowNanos);
                    addPolicy.onTransactionEnded();
                } else {
                    markerWait.onAccepted();
                }
                retryHeldPartitions.run();
            }
        }

        @Override
        public void onFailure(ConnectionFailure cause, boolean anyByteSent, long nowNanos) {
            if (anyByteSent) {
                manager.update(machine -> handler.onUnanswered());
            }
            onRequestEnded(handler.recipient(), ResponseAction.FIND_RECIPIENT, cause.getMessage(), nowNanos);
        }
    }

    private final class LookupHandler<R extends Response> implements ResponseHandler<R> {
        private final Recipient<R> recipient;

        LookupHandler(Recipient<R> recipient) {
            this.recipient = recipient;
        }

        @Override
        public void onResponse(R response, long nowNanos) {
            addPolicy.onAnswered(nowNanos - sentNanos);
            Location location = recipient.locationIn(response);
            ErrorCode error = location.error();
            if (error == ErrorCode.NONE) {
                // The request itself has yet to succeed, so the backoff goes on growing and the last problem stands.
                locations.put(recipient, location);
                isInFlight = false;
                deadlineNanos = nowNanos;
                return;
            }
            TxnRequestHandler<?> waiting = manager.updateAndGet(machine -> nextRequestFor(recipient, machine));
            ResponseAction action = waiting == null ? ResponseAction.DONE : waiting.actionFor(error);
            if (action == ResponseAction.GIVE_UP) {
                failNextRequest(recipient, next -> next.onRefused(error));
            }
            onRequestEnded(
                    recipient, action, error + " to " + recipient.lookup().apiKey(), nowNanos);
        }

        @Override
        public void onFailure(ConnectionFailure cause, boolean anyByteSent, long nowNanos) {
            onRequestEnded(recipient, ResponseAction.RETRY, cause.getMessage(), nowNanos);
        }
    }
}
