package io.sluice.producer.internal.metadata;

import io.sluice.producer.internal.connection.BrokerConnection;
import io.sluice.producer.internal.connection.ConnectionFailure;
import io.sluice.producer.internal.connection.ConnectionListener;
import io.sluice.producer.internal.connection.Connector;
import io.sluice.producer.internal.metrics.BrokerMetrics;
import io.sluice.producer.internal.metrics.ProducerMetrics;
import io.sluice.protocol.internal.wire.ApiKey;
import org.jspecify.annotations.Nullable;

/** One address that the producer talks to: its connection, and the metrics of its traffic. Sender thread only. */
public final class Broker implements ConnectionListener {
    private final Brokers owner;
    private final ProducerMetrics registry;
    private final BrokerConnection connection;
    private int nodeId;
    private @Nullable BrokerMetrics metrics;
    private boolean open;
    private long lastHeardNanos;

    Broker(Brokers owner, Connector connector, ProducerMetrics registry, int nodeId, String host, int port) {
        this.owner = owner;
        this.registry = registry;
        this.nodeId = nodeId;
        this.connection = connector.newConnection(nodeId, host, port, this);
    }

    public BrokerConnection connection() {
        return connection;
    }

    @Override
    public void onReady(BrokerConnection ready, long nowNanos) {
        lastHeardNanos = nowNanos;
        owner.onReady();
    }

    @Override
    public void onFailed(BrokerConnection failed, ConnectionFailure failure, long nowNanos) {
        if (failure.step() == ConnectionFailure.Step.TLS || failure.step() == ConnectionFailure.Step.SASL) {
            metrics().authenticated(false, nowNanos);
        }
        owner.onFailed(this, failure, nowNanos);
    }

    @Override
    public void onOpened(BrokerConnection opened) {
        open = true;
        metrics().connectionOpened(owner.nowNanos());
        if (owner.authenticates()) {
            metrics().authenticated(true, owner.nowNanos());
        }
    }

    @Override
    public void onClosed(BrokerConnection closed) {
        open = false;
        metrics().connectionClosed(owner.nowNanos());
    }

    @Override
    public void onExchange(BrokerConnection used, ApiKey api, int bytesOut, int bytesIn, long latencyNanos) {
        lastHeardNanos = owner.nowNanos();
        metrics().requestSent(bytesOut, lastHeardNanos);
        if (bytesIn > 0) {
            metrics().requestAnswered(bytesIn, latencyNanos, lastHeardNanos);
        }
    }

    @Override
    public void onThrottled(BrokerConnection throttled, int throttleMillis) {
        metrics().throttled(throttleMillis, owner.nowNanos());
    }

    @Override
    public String toString() {
        return (nodeId < 0 ? "the broker" : "broker " + nodeId) + " at " + connection.address();
    }

    long lastHeardNanos() {
        return lastHeardNanos;
    }

    /** A bootstrap address turns out to be a broker's own, and keeps its connection under the broker's id. */
    void identify(int id) {
        if (id == nodeId) {
            return;
        }
        if (open) {
            metrics().connectionClosed(owner.nowNanos());
        }
        dropMetrics();
        nodeId = id;
        if (open) {
            metrics().connectionOpened(owner.nowNanos());
        }
    }

    void dropMetrics() {
        if (metrics != null) {
            registry.removeBroker(nodeId);
            metrics = null;
        }
    }

    private BrokerMetrics metrics() {
        if (metrics == null) {
            metrics = registry.broker(nodeId);
            metrics.requestsInFlight(connection::inFlight); // read without a lock: a gauge may be a moment old
        }
        return metrics;
    }
}
