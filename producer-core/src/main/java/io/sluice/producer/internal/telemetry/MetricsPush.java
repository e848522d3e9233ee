package io.sluice.producer.internal.telemetry;

import static io.sluice.protocol.internal.message.GetTelemetrySubscriptionsRequest.NO_INSTANCE_ID;

import io.sluice.producer.internal.config.DeliverySettings;
import io.sluice.producer.internal.config.RoutingSettings;
import io.sluice.producer.internal.config.Settings;
import io.sluice.producer.internal.connection.ConnectionFailure;
import io.sluice.producer.internal.connection.ResponseHandler;
import io.sluice.producer.internal.metadata.Broker;
import io.sluice.producer.internal.network.Backoff;
import io.sluice.producer.internal.telemetry.Payloads.Baseline;
import io.sluice.producer.internal.telemetry.Payloads.Payload;
import io.sluice.protocol.internal.message.GetTelemetrySubscriptionsRequest;
import io.sluice.protocol.internal.message.GetTelemetrySubscriptionsResponse;
import io.sluice.protocol.internal.message.PushTelemetryRequest;
import io.sluice.protocol.internal.message.PushTelemetryResponse;
import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Fetches the subscription and pushes at its interval. No trouble here reaches a record. Sender thread only. */
final class MetricsPush {
    private enum Step {
        SUBSCRIBE,
        COLLECT,
        PUSH,
        STOPPED
    }

    private static final long NEVER = Long.MAX_VALUE;
    private static final long DEFAULT_INTERVAL_NANOS = TimeUnit.MINUTES.toNanos(5);
    private static final long FIRST_BACKOFF_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    /** How long {@code close} waits for the last push. */
    private static final long FINISH_LIMIT_NANOS = TimeUnit.SECONDS.toNanos(2);

    private static final short VERSION = 0;

    private final Telemetry.Surroundings surroundings;
    private final Supplier<List<Reading>> readings;
    private final CompletableFuture<Optional<UUID>> announcedId;
    private final Payloads payloads;
    private final Backoff backoff;
    private final CompletableFuture<Void> finished = new CompletableFuture<>();

    private Step step = Step.SUBSCRIBE;
    private long dueNanos;

    /** Whether the step waits for a broker's answer or for the worker. */
    private boolean isUnderWay;

    private long deadlineNanos = NEVER;
    private long finishByNanos = NEVER;
    private UUID instanceId = NO_INSTANCE_ID;
    private long intervalNanos = DEFAULT_INTERVAL_NANOS;
    private @Nullable GetTelemetrySubscriptionsResponse subscription;
    private @Nullable Payload payload;
    private boolean isPayloadTheLast;
    private Baseline baseline;
    private boolean hasWarnedOfSize;

    /** The broker that we keep to while it is connected, as each broker holds a client's state by itself. */
    private @Nullable Broker broker;

    MetricsPush(
            Telemetry.Surroundings surroundings,
            Supplier<List<Reading>> readings,
            CompletableFuture<Optional<UUID>> announcedId,
            long startMillis) {
        this.surroundings = surroundings;
        this.readings = readings;
        this.announcedId = announcedId;
        this.payloads = new Payloads(resourceAttributes(surroundings.settings()), startMillis);
        this.backoff = new Backoff(FIRST_BACKOFF_NANOS, DEFAULT_INTERVAL_NANOS, surroundings.random());
        this.baseline = new Baseline(Map.of(), startMillis);
    }

    private static Map<String, String> resourceAttributes(Settings settings) {
        Map<String, String> attributes = new TreeMap<>();
        attributes.put(
                "transactional_id", Objects.requireNonNullElse(settings.orNull(DeliverySettings.TRANSACTIONAL_ID), ""));
        attributes.put("client_rack", Objects.requireNonNullElse(settings.orNull(RoutingSettings.CLIENT_RACK), ""));
        attributes.values().removeIf(String::isEmpty);
        return attributes;
    }

    long nextDeadlineNanos() {
        return step == Step.STOPPED ? NEVER : Math.min(deadlineNanos, finishByNanos);
    }

    CompletableFuture<Void> finish(long nowNanos) {
        finishByNanos = nowNanos + FINISH_LIMIT_NANOS;
        advance(nowNanos);
        return finished;
    }

    void advance(long nowNanos) {
        deadlineNanos = NEVER;
        if (isFinishing() && (nowNanos >= finishByNanos || step == Step.SUBSCRIBE || connectedBroker() == null)) {
            stop();
        }
        if (isUnderWay) {
            return;
        }
        if (nowNanos < dueNanos && !isFinishing()) {
            deadlineNanos = dueNanos;
            return;
        }
        switch (step) {
            case SUBSCRIBE, PUSH -> send(nowNanos);
            case COLLECT -> collect();
            case STOPPED -> {}
        }
    }

    private void collect() {
        GetTelemetrySubscriptionsResponse wanted = Objects.requireNonNull(subscription);
        Baseline previous = baseline;
        isPayloadTheLast = isFinishing();
        isUnderWay = true;
        surroundings
                .offload()
                .run(
                        () -> payloads.build(
                                readings.get(),
                                wanted,
                                previous,
                                surroundings.clock().currentTimeMillis()),
                        this::onCollected,
                        (failure, nowNanos) -> {
                            LoggerFactory.getLogger(MetricsPush.class)
                                    .warn("Could not collect metrics for the broker", failure);
                            schedule(isPayloadTheLast ? Step.STOPPED : Step.COLLECT, nowNanos + intervalNanos);
                        });
    }

    private void onCollected(Payload collected, long nowNanos) {
        if (collected.bytes().length > Objects.requireNonNull(subscription).telemetryMaxBytes()) {
            onError(ErrorCode.TELEMETRY_TOO_LARGE, nowNanos);
        } else {
            payload = collected;
            schedule(Step.PUSH, nowNanos);
        }
    }

    /** If no broker can take the request now, the event that changes this brings the Sender back. */
    private void send(long nowNanos) {
        broker = connectedBroker();
        if (broker == null) {
            if (surroundings.brokers().anyReady(nowNanos) != null) {
                schedule(step, nowNanos + intervalNanos); // Those that are connected lack the plug-in.
            }
            return;
        }
        if (!broker.connection().canSend(nowNanos)) {
            return;
        }
        isUnderWay = true;
        if (step == Step.SUBSCRIBE) {
            var request = new GetTelemetrySubscriptionsRequest(instanceId);
            broker.connection().send(request, VERSION, true, new SubscriptionHandler(), nowNanos);
        } else {
            Payload sent = Objects.requireNonNull(payload);
            payload = null;
            int subscriptionId = Objects.requireNonNull(subscription).subscriptionId();
            var request = new PushTelemetryRequest(
                    instanceId,
                    subscriptionId,
                    isPayloadTheLast,
                    (byte) sent.codec().id(),
                    sent.bytes());
            broker.connection().send(request, VERSION, true, new PushHandler(sent.baseline()), nowNanos);
        }
    }

    private @Nullable Broker connectedBroker() {
        ApiKey api = step == Step.SUBSCRIBE ? ApiKey.GET_TELEMETRY_SUBSCRIPTIONS : ApiKey.PUSH_TELEMETRY;
        return broker != null && broker.connection().offers(api)
                ? broker
                : surroundings.brokers().connectedOffering(api);
    }

    private void onError(ErrorCode error, long nowNanos) {
        switch (error) {
            // The subscription has changed. The pause only keeps a broker that always says so from making us spin.
            case UNKNOWN_SUBSCRIPTION_ID, UNSUPPORTED_COMPRESSION_TYPE -> retry(Step.SUBSCRIBE, nowNanos);
            case TELEMETRY_TOO_LARGE -> {
                if (!hasWarnedOfSize) {
                    hasWarnedOfSize = true;
                    LoggerFactory.getLogger(MetricsPush.class)
                            .warn(
                                    "The metrics that the broker subscribes to exceed its telemetry.max.bytes, and are not pushed. Raise that limit or narrow the subscription");
                }
                schedule(Step.SUBSCRIBE, nowNanos + intervalNanos);
            }
            default -> {
                if (error.isRetriable()) {
                    schedule(Step.SUBSCRIBE, nowNanos + intervalNanos);
                } else {
                    // Some services list the requests and then refuse them, so this is no reason for a warning.
                    LoggerFactory.getLogger(MetricsPush.class)
                            .info("No more metrics are pushed: the broker answered {}", error);
                    schedule(Step.STOPPED, nowNanos);
                }
            }
        }
    }

    private void retry(Step next, long nowNanos) {
        backoff.start(nowNanos);
        schedule(next, backoff.endNanos());
    }

    private void schedule(Step next, long atNanos) {
        isUnderWay = false;
        if (next == Step.STOPPED || step == Step.STOPPED) {
            stop();
        } else {
            step = next;
            dueNanos = atNanos;
            deadlineNanos = atNanos;
        }
    }

    private void stop() {
        step = Step.STOPPED;
        dueNanos = 0;
        announcedId.complete(Optional.empty());
        finished.complete(null);
    }

    private boolean isFinishing() {
        return finishByNanos != NEVER;
    }

    private final class SubscriptionHandler implements ResponseHandler<GetTelemetrySubscriptionsResponse> {
        @Override
        public void onResponse(GetTelemetrySubscriptionsResponse response, long nowNanos) {
            if (response.errorCode() != ErrorCode.NONE) {
                onError(response.errorCode(), nowNanos);
                return;
            }
            if (!response.clientInstanceId().equals(NO_INSTANCE_ID)) {
                instanceId = response.clientInstanceId();
                announcedId.complete(Optional.of(instanceId));
            }
            subscription = response;
            intervalNanos = response.pushIntervalMs() > 0
                    ? TimeUnit.MILLISECONDS.toNanos(response.pushIntervalMs())
                    : DEFAULT_INTERVAL_NANOS;
            if (response.requestedMetrics().isEmpty()) {
                schedule(Step.SUBSCRIBE, nowNanos + intervalNanos);
            } else {
                // The first push comes at a random time, so that clients which start together do not push together.
                schedule(
                        Step.COLLECT,
                        nowNanos + (long) (intervalNanos * surroundings.random().nextDouble(0.5, 1.5)));
            }
        }

        @Override
        public void onFailure(ConnectionFailure cause, boolean anyByteSent, long nowNanos) {
            retry(Step.SUBSCRIBE, nowNanos);
        }
    }

    /** A push that is refused leaves the baseline, so that the next one's deltas make up for it. */
    private final class PushHandler implements ResponseHandler<PushTelemetryResponse> {
        private final Baseline pushed;

        PushHandler(Baseline pushed) {
            this.pushed = pushed;
        }

        @Override
        public void onResponse(PushTelemetryResponse response, long nowNanos) {
            if (response.errorCode() == ErrorCode.NONE) {
                backoff.reset();
                baseline = pushed;
                scheduleNextPush(nowNanos);
            } else {
                onError(response.errorCode(), nowNanos);
            }
        }

        @Override
        public void onFailure(ConnectionFailure cause, boolean anyByteSent, long nowNanos) {
            if (anyByteSent) {
                baseline = pushed; // The broker may have it, and must not count it twice.
            }
            scheduleNextPush(nowNanos);
        }

        private void scheduleNextPush(long nowNanos) {
            schedule(isPayloadTheLast ? Step.STOPPED : Step.COLLECT, nowNanos + intervalNanos);
        }
    }
}
