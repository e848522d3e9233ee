package io.sluice.producer.internal.sender;

import io.sluice.idempotence.internal.sequence.ProducerId;
import io.sluice.idempotence.internal.sequence.SequencingRules.Mode;
import io.sluice.producer.Reason;
import io.sluice.producer.internal.completion.RecordFailure;
import io.sluice.producer.internal.connection.BrokerConnection;
import io.sluice.producer.internal.connection.ConnectionFailure;
import io.sluice.producer.internal.connection.ResponseHandler;
import io.sluice.producer.internal.connection.UnsupportedVersionFailure;
import io.sluice.producer.internal.metadata.Broker;
import io.sluice.producer.internal.metadata.BrokerError;
import io.sluice.producer.internal.metadata.Brokers;
import io.sluice.producer.internal.network.Backoff;
import io.sluice.protocol.internal.message.InitProducerIdRequest;
import io.sluice.protocol.internal.message.InitProducerIdResponse;
import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.ErrorCode;
import org.jspecify.annotations.Nullable;

/** Gets a producer id from any broker: as soon as one is connected, and again only if a partition uses it up. */
public final class IdempotentIdentity implements ProducerIdentity {
    private final Brokers brokers;
    private final Backoff backoff;
    private @Nullable ProducerId issued;
    private @Nullable Throwable lastError;
    private boolean asking;
    private BulkActions bulk;
    private long wakeNanos = PartitionState.NEVER;

    @SuppressWarnings("NullAway.Init") // attach sets the rest
    public IdempotentIdentity(Brokers brokers, Backoff backoff) {
        this.brokers = brokers;
        this.backoff = backoff;
    }

    @Override
    public void attach(BulkActions newBulk) {
        bulk = newBulk;
    }

    @Override
    public Mode mode() {
        return Mode.IDEMPOTENT;
    }

    @Override
    public @Nullable ProducerId current() {
        return issued;
    }

    @Override
    public void retire(long id) {
        forgetId();
    }

    @Override
    public void onClusterReplaced() {
        forgetId();
    }

    private void forgetId() {
        issued = null;
        backoff.reset();
        wakeNanos = 0;
    }

    @Override
    public @Nullable Throwable lastError() {
        return lastError;
    }

    @Override
    public long nextDeadlineNanos() {
        return wakeNanos;
    }

    @Override
    public void advance(long nowNanos) {
        wakeNanos = PartitionState.NEVER;
        if (issued != null
                || asking
                || !(bulk.anyWaitsForPermission() || (!backoff.hasFailed() && brokers.anyIsConnected()))) {
            return;
        }
        if (backoff.isWaiting(nowNanos)) {
            wakeNanos = backoff.endNanos();
            return;
        }
        Broker broker = brokers.anyReady(nowNanos);
        if (broker != null) {
            ask(broker, nowNanos);
        }
    }

    private void ask(Broker broker, long nowNanos) {
        BrokerConnection connection = broker.connection();
        InitProducerIdRequest request =
                new InitProducerIdRequest(null, Integer.MAX_VALUE, ProducerId.NONE.id(), ProducerId.NONE.epoch());
        try {
            connection.send(
                    request,
                    connection.version(ApiKey.INIT_PRODUCER_ID),
                    true,
                    new InitProducerIdResponseHandler(broker),
                    nowNanos);
            asking = true;
        } catch (UnsupportedVersionFailure tooOld) {
            backOff(tooOld, nowNanos);
            String explanation = "enable.idempotence needs a newer broker, so set it to false: " + tooOld.getMessage();
            bulk.failWaitingForPermission(new RecordFailure(Reason.UNSUPPORTED, explanation, tooOld), nowNanos);
        }
    }

    private void backOff(Throwable cause, long nowNanos) {
        lastError = cause;
        backoff.start(nowNanos);
    }

    private final class InitProducerIdResponseHandler implements ResponseHandler<InitProducerIdResponse> {
        private final Broker broker;

        InitProducerIdResponseHandler(Broker broker) {
            this.broker = broker;
        }

        @Override
        public void onResponse(InitProducerIdResponse response, long nowNanos) {
            asking = false;
            if (response.errorCode() == ErrorCode.NONE) {
                issued = new ProducerId(response.producerId(), response.producerEpoch());
                lastError = null;
                bulk.retryWaitingForPermission(nowNanos);
                return;
            }
            BrokerError error = new BrokerError(broker, response.errorCode(), null);
            backOff(error, nowNanos);
            if (!response.errorCode().isRetriable()) {
                // Later records ask again, so a permission that is granted meanwhile needs no restart.
                bulk.failWaitingForPermission(error.toFailure(), nowNanos);
            }
        }

        @Override
        public void onFailure(ConnectionFailure cause, boolean anyByteSent, long nowNanos) {
            asking = false;
            backOff(cause, nowNanos);
        }
    }
}
