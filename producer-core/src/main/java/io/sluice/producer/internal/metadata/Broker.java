package io.sluice.producer.internal.metadata;

import io.sluice.producer.internal.connection.BrokerConnection;
import io.sluice.producer.internal.connection.ConnectionFailure;
import io.sluice.producer.internal.connection.ConnectionListener;
import io.sluice.producer.internal.connection.Connector;
import io.sluice.producer.internal.connection.WrongBrokerException;
import io.sluice.producer.internal.metrics.BrokerMetrics;
import io.sluice.producer.internal.metrics.ProducerMetrics;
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
    public int expectedNodeId() {
        return nodeId;
    }

    @Override
    public void onReady(long nowNanos) {
        lastHeardNanos = nowNanos;
        owner.onReady();
        if (!open) {
            open = true;
            metrics().connectionOpened(nowNanos);
            if (owner.authenticates()) {
                metrics().authenticated(true, nowNanos);
            }
        }
    }

    @Override
    public void onClosed(long nowNanos) {
        open = false;
        metrics().connectionClosed(nowNanos);
    }

    @Override
    public void onFailed(ConnectionFailure failure, long nowNanos) {
        if (failure.step() == ConnectionFailure.Step.TLS || failure.step() == ConnectionFailure.Step.SASL) {
            metrics().authenticated(false, nowNanos);
        }
        owner.onFailed(this, failure, nowNanos);
    }

    @Override
    public void onCompleted(int bytesOut, int bytesIn, long latencyNanos, int throttleMillis, long nowNanos) {
        lastHeardNanos = nowNanos;
        metrics().requestSent(bytesOut, nowNanos);
        if (bytesIn > 0) {
            metrics().requestAnswered(bytesIn, latencyNanos, nowNanos);
        }
        if (throttleMillis > 0) {
            metrics().throttled(throttleMillis, nowNanos);
        }
    }

    @Override
    public String toString() {
        return (nodeId < 0 ? "the broker" : "broker " + nodeId) + " at " + connection.address();
    }

    /** Whether the last attempt to use this address failed, and none has succeeded since. */
    boolean isUnreachable() {
        return !connection.isConnected() && connection.lastFailure() != null;
    }

    /** Whether the address led to another broker than this one when it was last dialled. */
    boolean leadsElsewhere() {
        ConnectionFailure failure = connection.lastFailure();
        return failure != null && failure.getCause() instanceof WrongBrokerException;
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
