package io.sluice.broker.internal.core;

import io.sluice.broker.internal.base.Scheduler;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.function.Consumer;

/** The answers of one connection that wait out a delay. They leave in the order of their requests. */
final class DelayedAnswers {
    private record Answer(Runnable send, long dueNanos) {}

    private final NodeServer server;
    private final Scheduler scheduler;
    private final Consumer<ByteBuffer[]> sink;
    private final ArrayDeque<Answer> waiting = new ArrayDeque<>();

    DelayedAnswers(NodeServer server, Consumer<ByteBuffer[]> sink) {
        this.server = server;
        this.scheduler = server.services.scheduler();
        this.sink = sink;
    }

    int size() {
        return waiting.size();
    }

    void add(ByteBuffer[] frame, Duration delay) {
        waiting.add(new Answer(() -> sink.accept(frame), scheduler.nowNanos() + delay.toNanos()));
        NodeServer.Incarnation incarnation = server.incarnation();
        scheduler.after(delay, () -> incarnation.run(this::releaseDue));
    }

    void clear() {
        waiting.clear();
    }

    private void releaseDue() {
        while (!waiting.isEmpty() && waiting.element().dueNanos() <= scheduler.nowNanos()) {
            waiting.remove().send().run();
        }
    }
}
