package io.sluice.cli.internal.check;

import io.sluice.producer.ConfigException;
import io.sluice.producer.internal.config.Settings;
import io.sluice.producer.internal.connection.BrokerConnection;
import io.sluice.producer.internal.connection.ConnectionFailure;
import io.sluice.producer.internal.connection.ConnectionListener;
import io.sluice.producer.internal.connection.Connector;
import io.sluice.producer.internal.connection.ResponseHandler;
import io.sluice.producer.internal.network.Clock;
import io.sluice.producer.internal.network.Offload;
import io.sluice.producer.internal.network.Resolver;
import io.sluice.producer.internal.network.SocketNetwork;
import io.sluice.protocol.internal.message.Request;
import io.sluice.protocol.internal.message.Response;
import java.util.Objects;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BooleanSupplier;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Drives the producer's own connections from the calling thread, one question at a time. */
final class BlockingConnections implements AutoCloseable {
    private final Clock clock = Clock.system();
    private final Queue<LongConsumer> mail = new ConcurrentLinkedQueue<>();
    private final SocketNetwork network;
    private final Connector connector;

    BlockingConnections(Settings settings, Resolver resolver) {
        Offload offload = new Offload(BlockingConnections::runInBackground, this::post);
        network = new SocketNetwork(settings, offload);
        try {
            connector = new Connector(settings, network, resolver, offload, new SplittableRandom());
        } catch (ConfigException wrong) {
            network.close();
            throw wrong;
        }
    }

    private static void runInBackground(Runnable work) {
        Thread thread = new Thread(work, "sluice-check");
        thread.setDaemon(true);
        thread.start();
    }

    private void post(LongConsumer task) {
        mail.add(task);
        network.wakeup();
    }

    /**
     * Returns a connection that is ready.
     *
     * @throws ConnectionFailure naming the step that failed
     */
    BrokerConnection connect(int nodeId, String host, int port) {
        BrokerConnection connection = connector.newConnection(nodeId, host, port, new ConnectionListener() {});
        connection.connect(clock.nanoTime());
        try {
            awaitReady(connection);
        } catch (ConnectionFailure first) {
            // A broker that hangs up may want a login. The connection finds that out on its second attempt.
            if (first.step() != ConnectionFailure.Step.VERSIONS || !first.canHeal()) throw first;
            reconnect(connection);
        }
        return connection;
    }

    /** Asks, and asks once more if the broker hangs up: the second connection can tell why. */
    <R extends Response> R ask(BrokerConnection connection, Request<R> request, short version) {
        try {
            return askOnce(connection, request, version);
        } catch (ConnectionFailure first) {
            reconnect(connection);
            return askOnce(connection, request, version);
        }
    }

    void disconnect(BrokerConnection connection) {
        connection.close("it has been checked", clock.nanoTime());
    }

    private void reconnect(BrokerConnection connection) {
        connection.connect(clock.nanoTime());
        turnUntil(connection, () -> !connection.isBackingOff(clock.nanoTime()));
        connection.connect(clock.nanoTime());
        awaitReady(connection);
    }

    private <R extends Response> R askOnce(BrokerConnection connection, Request<R> request, short version) {
        if (connection.state() == BrokerConnection.State.DISCONNECTED) reconnect(connection);
        awaitReady(connection);
        Answer<R> answer = new Answer<>();
        connection.send(request, version, true, answer, clock.nanoTime());
        turnUntil(connection, () -> answer.response != null || answer.failure != null);
        if (answer.response == null) throw Objects.requireNonNull(answer.failure);
        return answer.response;
    }

    private void awaitReady(BrokerConnection connection) {
        turnUntil(
                connection,
                () -> connection.canSend(clock.nanoTime())
                        || connection.state() == BrokerConnection.State.DISCONNECTED);
        if (connection.state() == BrokerConnection.State.DISCONNECTED) {
            throw Objects.requireNonNullElseGet(
                    connection.lastFailure(),
                    () -> new ConnectionFailure(
                            "The connection to " + connection.address() + " was idle for connections.max.idle.ms",
                            ConnectionFailure.Step.REQUESTS,
                            true,
                            null));
        }
    }

    /** The connection's own deadlines bound the wait. */
    private void turnUntil(BrokerConnection connection, BooleanSupplier done) {
        while (!done.getAsBoolean()) {
            network.await(connection.nextDeadlineNanos() - clock.nanoTime());
            long nowNanos = clock.nanoTime();
            for (LongConsumer task = mail.poll(); task != null; task = mail.poll()) task.accept(nowNanos);
            network.deliver(nowNanos);
            connection.advance(nowNanos);
        }
    }

    @Override
    public void close() {
        network.close();
        connector.close();
    }

    private static final class Answer<R> implements ResponseHandler<R> {
        @Nullable
        R response;

        @Nullable
        ConnectionFailure failure;

        @Override
        public void onResponse(R answer, long nowNanos) {
            response = answer;
        }

        @Override
        public void onFailure(ConnectionFailure cause, boolean anyByteSent, long nowNanos) {
            failure = cause;
        }
    }
}
