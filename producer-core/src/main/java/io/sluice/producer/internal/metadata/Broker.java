package io.sluice.producer.internal.metadata;

import io.sluice.producer.internal.connection.BrokerConnection;
import io.sluice.producer.internal.connection.ConnectionFailure;
import io.sluice.producer.internal.connection.ConnectionListener;
import io.sluice.producer.internal.connection.Connector;
import io.sluice.producer.internal.connection.WrongBrokerException;
import io.sluice.producer.internal.metrics.BrokerMetrics;
import io.sluice.producer.internal.metrics.ProducerMetrics;
import io.sluice.producer.internal.pacing.Pacer;
import io.sluice.producer.internal.pacing.Width;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.DoubleSupplier;
import org.jspecify.annotations.Nullable;

/** One address that the producer talks to: its connections, and the metrics of their traffic. Sender thread only. */
public final class Broker {
    private static final double NANOS_PER_MILLI = 1e6;

    private final Brokers owner;
    private final ProducerMetrics registry;
    private final Connector connector;
    private final List<Member> members = new CopyOnWriteArrayList<>();
    private final BrokerConnection connection;
    private int nodeId;
    private @Nullable BrokerMetrics metrics;
    private @Nullable Pacer pacer;
    private DoubleSupplier requestLimitBytes = () -> 0;

    Broker(Brokers owner, Connector connector, ProducerMetrics registry, int nodeId, String host, int port) {
        this.owner = owner;
        this.registry = registry;
        this.nodeId = nodeId;
        this.connector = connector;
        members.add(new Member(0, host, port));
        this.connection = members.get(0).connection;
    }

    /** The main connection, which carries every kind of request. */
    public BrokerConnection connection() {
        return connection;
    }

    /**
     * A further connection to the same address, for Produce requests alone. Its failures say nothing about the broker, which
     * may only be limiting connections. It is closed when it falls idle.
     */
    public BrokerConnection extraConnection(int number) {
        for (Member member : members) {
            if (member.number == number) {
                return member.connection;
            }
        }
        Member added = new Member(number, connection.host(), connection.port());
        members.add(added);
        return added.connection;
    }

    /** Says where this broker's metrics find what pacing has learnt. */
    public void showPacing(Pacer newPacer, DoubleSupplier newRequestLimitBytes) {
        pacer = newPacer;
        requestLimitBytes = newRequestLimitBytes;
        if (metrics != null) {
            registerGauges(metrics);
        }
    }

    /** Whether the address has left the cluster, and this object will not be used again. */
    public boolean isForgotten() {
        return !owner.contains(this);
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

    int nodeId() {
        return nodeId;
    }

    long lastHeardNanos() {
        return members.get(0).lastHeardNanos;
    }

    int inFlight() {
        int inFlight = 0;
        for (int i = 0; i < members.size(); i++) {
            inFlight += members.get(i).connection.inFlight();
        }
        return inFlight;
    }

    void advance(long nowNanos) {
        for (int i = 0; i < members.size(); i++) {
            Member member = members.get(i);
            member.connection.advance(nowNanos);
            if (nowNanos >= member.unusedNanos()) {
                member.connection.close("it is no longer needed", nowNanos);
            }
        }
    }

    long nextDeadlineNanos() {
        long deadlineNanos = Long.MAX_VALUE;
        for (int i = 0; i < members.size(); i++) {
            Member member = members.get(i);
            deadlineNanos =
                    Math.min(deadlineNanos, Math.min(member.connection.nextDeadlineNanos(), member.unusedNanos()));
        }
        return deadlineNanos;
    }

    void close(String reason, long nowNanos) {
        members.forEach(member -> member.connection.close(reason, nowNanos));
    }

    /** A bootstrap address turns out to be a broker's own, and keeps its connections under the broker's id. */
    void identify(int id) {
        if (id == nodeId) {
            return;
        }
        List<Member> open = members.stream().filter(member -> member.isOpen).toList();
        open.forEach(member -> metrics().connectionClosed(owner.nowNanos()));
        dropMetrics();
        nodeId = id;
        open.forEach(member -> metrics().connectionOpened(owner.nowNanos()));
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
            registerGauges(metrics);
        }
        return metrics;
    }

    /** The gauges are read on other threads without a lock, so they may be a moment old. */
    private void registerGauges(BrokerMetrics target) {
        target.requestsInFlight(this::inFlight);
        Pacer shown = pacer;
        if (shown != null) {
            target.pacing(
                    () -> shown.roundTripNanos() / NANOS_PER_MILLI,
                    () -> shown.serviceNanos() / NANOS_PER_MILLI,
                    requestLimitBytes);
        }
    }

    /** One of the broker's connections. Number 0 is the main one. */
    private final class Member implements ConnectionListener {
        final int number;
        final BrokerConnection connection;
        boolean isOpen;
        long lastHeardNanos;

        Member(int number, String host, int port) {
            this.number = number;
            this.connection = connector.newConnection(nodeId, host, port, this);
        }

        /** When an extra connection will have been without use for long enough to close it. */
        long unusedNanos() {
            return number > 0 && isOpen && connection.inFlight() == 0
                    ? lastHeardNanos + Width.IDLE_NANOS
                    : Long.MAX_VALUE;
        }

        @Override
        public int expectedNodeId() {
            return nodeId;
        }

        @Override
        public void onReady(long nowNanos) {
            if (number == 0) {
                lastHeardNanos = nowNanos;
                owner.onReady();
            }
            if (!isOpen) {
                isOpen = true;
                lastHeardNanos = nowNanos;
                metrics().connectionOpened(nowNanos);
                if (owner.authenticates()) {
                    metrics().authenticated(true, nowNanos);
                }
            }
        }

        @Override
        public void onClosed(long nowNanos) {
            isOpen = false;
            metrics().connectionClosed(nowNanos);
        }

        @Override
        public void onFailed(ConnectionFailure failure, long nowNanos) {
            if (failure.step() == ConnectionFailure.Step.TLS || failure.step() == ConnectionFailure.Step.SASL) {
                metrics().authenticated(false, nowNanos);
            }
            if (number == 0) {
                owner.onFailed(Broker.this, failure, nowNanos);
            }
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
    }
}
