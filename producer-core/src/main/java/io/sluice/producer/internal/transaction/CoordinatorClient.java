package io.sluice.producer.internal.transaction;

import io.sluice.idempotence.internal.transaction.Coordinator;
import io.sluice.idempotence.internal.transaction.Protocol;
import io.sluice.idempotence.internal.transaction.Reaction;
import io.sluice.idempotence.internal.transaction.Step;
import io.sluice.idempotence.internal.transaction.TransactionMachine;
import io.sluice.producer.internal.config.DeliverySettings;
import io.sluice.producer.internal.config.Settings;
import io.sluice.producer.internal.connection.BrokerConnection;
import io.sluice.producer.internal.connection.ConnectionFailure;
import io.sluice.producer.internal.connection.ResponseHandler;
import io.sluice.producer.internal.connection.UnsupportedVersionFailure;
import io.sluice.protocol.internal.message.Request;
import io.sluice.protocol.internal.message.Response;
import io.sluice.protocol.internal.message.transaction.FindCoordinatorRequest;
import io.sluice.protocol.internal.message.transaction.FindCoordinatorResponse;
import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Carries the machine's steps to their coordinators, one at a time, finding them first. Sender thread only. */
final class CoordinatorClient {
    private static final long NEVER = Long.MAX_VALUE;
    private static final short FIRST_VERSION_WITH_KEY_TYPE = 1;

    private final SharedMachine shared;
    private final Transactions.Host host;
    private final Pause pause;
    private final Map<Coordinator, FindCoordinatorResponse> locations = new HashMap<>();

    private boolean awaitsAnswer;
    private long deadlineNanos = NEVER;

    /** When to ask whether a coordinator that takes no request has moved. */
    private long lookAgainNanos = NEVER;

    /** Read by a caller that has run out of patience. */
    private volatile @Nullable Coordinator awaited;

    private volatile @Nullable String lastProblem;

    CoordinatorClient(Settings settings, SharedMachine shared, Transactions.Host host) {
        this.shared = shared;
        this.host = host;
        this.pause = new Pause(
                settings.nanos(DeliverySettings.RETRY_BACKOFF_MS),
                settings.nanos(DeliverySettings.RETRY_BACKOFF_MAX_MS));
    }

    long nextDeadlineNanos() {
        return deadlineNanos;
    }

    /** Whom we are waiting for and what went wrong last, or null if no coordinator is holding us up. Thread-safe. */
    @Nullable
    String describeWait() {
        Coordinator coordinator = awaited;
        String problem = lastProblem;
        return coordinator == null ? null : coordinator + (problem == null ? "" : " (last error: " + problem + ")");
    }

    @Nullable
    String lastProblem() {
        return lastProblem;
    }

    void advance(long nowNanos) {
        deadlineNanos = NEVER;
        if (awaitsAnswer) {
            return;
        }
        Step<?> step = shared.ask(TransactionMachine::nextStep);
        awaited = step == null ? null : step.coordinator();
        if (step == null) {
            lookAgainNanos = NEVER;
            lastProblem = null;
        } else if (nowNanos < pause.endNanos()) {
            deadlineNanos = pause.endNanos();
        } else {
            reach(step.coordinator(), nowNanos);
        }
    }

    private void reach(Coordinator coordinator, long nowNanos) {
        FindCoordinatorResponse at = locations.get(coordinator);
        if (at != null) {
            BrokerConnection connection = host.readyConnectionTo(at.nodeId(), at.host(), at.port(), nowNanos);
            if (connection != null) {
                lookAgainNanos = NEVER;
                takeStep(coordinator, connection, nowNanos);
                return;
            }
            noteConnectionFailure();
            lookAgainNanos = Math.min(lookAgainNanos, pause.longestFrom(nowNanos));
            if (nowNanos < lookAgainNanos) {
                deadlineNanos = lookAgainNanos;
                return;
            }
            if (host.lastConnectionFailure() == null) {
                lastProblem = "no connection to " + at.host() + ":" + at.port();
            }
        }
        BrokerConnection any = host.anyReadyConnection(nowNanos);
        if (any != null) {
            lookUp(coordinator, any, nowNanos);
        } else {
            noteConnectionFailure();
        }
    }

    private void noteConnectionFailure() {
        ConnectionFailure failure = host.lastConnectionFailure();
        if (failure != null) {
            lastProblem = failure.getMessage();
        }
    }

    private void takeStep(Coordinator coordinator, BrokerConnection connection, long nowNanos) {
        deadlineNanos = nowNanos; // in case nothing is sent after all
        Attempt<?> attempt = shared.ask(machine -> {
            machine.onFeatures(
                    connection.featuresEpoch(), Protocol.ofFeatureLevel(connection.featureLevel(Protocol.FEATURE)));
            Step<?> step = nextStepFor(coordinator, machine);
            return step == null ? null : prepare(step, connection);
        });
        if (attempt != null) {
            attempt.sendOn(connection, nowNanos);
        }
    }

    /** Asks afresh, because a caller may have aborted since we set out for this coordinator. */
    private static @Nullable Step<?> nextStepFor(Coordinator coordinator, TransactionMachine machine) {
        Step<?> step = machine.nextStep();
        return step != null && step.coordinator().equals(coordinator) ? step : null;
    }

    private <R extends Response> @Nullable Attempt<R> prepare(Step<R> step, BrokerConnection connection) {
        try {
            short version = connection.version(step.apiKey(), step.minVersion(), step.maxVersion());
            return new StepAttempt<>(step, version);
        } catch (UnsupportedVersionFailure tooOld) {
            step.onBrokerTooOld();
            return null;
        }
    }

    private void lookUp(Coordinator coordinator, BrokerConnection connection, long nowNanos) {
        ApiKey api = ApiKey.FIND_COORDINATOR;
        try {
            short version = connection.version(api, FIRST_VERSION_WITH_KEY_TYPE, api.maxVersion());
            lookAgainNanos = NEVER;
            new Lookup(coordinator, version).sendOn(connection, nowNanos);
        } catch (UnsupportedVersionFailure tooOld) {
            tellNextStep(coordinator, Step::onBrokerTooOld);
            deadlineNanos = nowNanos;
        }
    }

    private void tellNextStep(Coordinator coordinator, Consumer<Step<?>> news) {
        shared.update(machine -> {
            Step<?> step = nextStepFor(coordinator, machine);
            if (step != null) {
                news.accept(step);
            }
        });
    }

    /** One request in flight, and the pause that its answer calls for. */
    private abstract class Attempt<R extends Response> implements ResponseHandler<R> {
        final Coordinator coordinator;
        private final Request<R> request;
        private final short version;

        Attempt(Coordinator coordinator, Request<R> request, short version) {
            this.coordinator = coordinator;
            this.request = request;
            this.version = version;
        }

        final void sendOn(BrokerConnection connection, long nowNanos) {
            awaitsAnswer = true;
            deadlineNanos = NEVER;
            connection.send(request, version, true, this, nowNanos);
        }

        final void conclude(Reaction reaction, @Nullable String problem, long nowNanos) {
            awaitsAnswer = false;
            deadlineNanos = nowNanos;
            lastProblem = problem;
            if (reaction == Reaction.FIND_COORDINATOR) {
                locations.remove(coordinator);
            }
            pause.after(reaction, nowNanos);
        }
    }

    private final class StepAttempt<R extends Response> extends Attempt<R> {
        private final Step<R> step;

        StepAttempt(Step<R> step, short version) {
            super(step.coordinator(), step.send(), version);
            this.step = step;
        }

        @Override
        public void onResponse(R response, long nowNanos) {
            ErrorCode error = step.errorOf(response);
            Reaction reaction = shared.ask(machine -> step.onAnswer(response));
            conclude(reaction, error == ErrorCode.NONE ? null : error + " to " + step.apiKey(), nowNanos);
            if (reaction == Reaction.DONE) {
                host.retryHeldPartitions();
            }
        }

        @Override
        public void onFailure(ConnectionFailure cause, boolean anyByteSent, long nowNanos) {
            if (anyByteSent) {
                shared.update(machine -> step.onUnanswered());
            }
            conclude(Reaction.FIND_COORDINATOR, cause.getMessage(), nowNanos);
        }
    }

    private final class Lookup extends Attempt<FindCoordinatorResponse> {
        Lookup(Coordinator coordinator, short version) {
            super(coordinator, new FindCoordinatorRequest(coordinator.key(), coordinator.keyType()), version);
        }

        @Override
        public void onResponse(FindCoordinatorResponse response, long nowNanos) {
            ErrorCode error = response.errorCode();
            if (error == ErrorCode.NONE) {
                // Finding it is no success yet: the pause goes on growing, and the last problem stands.
                locations.put(coordinator, response);
                awaitsAnswer = false;
                deadlineNanos = nowNanos;
                return;
            }
            Reaction reaction = Reaction.to(error);
            if (reaction == Reaction.GIVE_UP) {
                tellNextStep(coordinator, step -> step.onRefused(error));
            }
            conclude(reaction, error + " to " + ApiKey.FIND_COORDINATOR, nowNanos);
        }

        @Override
        public void onFailure(ConnectionFailure cause, boolean anyByteSent, long nowNanos) {
            conclude(Reaction.RETRY, cause.getMessage(), nowNanos);
        }
    }
}
