package io.sluice.producer.internal.metrics;

import io.sluice.producer.Reason;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.function.DoubleSupplier;
import java.util.function.DoubleUnaryOperator;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One producer's metrics. Other parts hold a {@link TopicMetrics} or {@link BrokerMetrics} and call it for each batch or
 * request, with the time. Recording adds to numbers; names, maps and MBeans are made only for those who look.
 */
public final class ProducerMetrics implements AutoCloseable {
    /** Guards every sample and the collections below. Nothing waits, and no other lock is taken, while it is held. */
    final Object lock = new Object();

    final MetricGroup overall = new MetricGroup(this, MetricGroup.Scope.PRODUCER, "", null);

    final Window window;

    private final String clientId;
    private final LongSupplier clock;
    private final Map<String, TopicMetrics> topics = new HashMap<>();
    private final Map<Integer, BrokerMetrics> brokers = new HashMap<>();
    private final Map<Reason, MetricGroup> failures = new EnumMap<>(Reason.class);
    private final List<Publisher> publishers = new CopyOnWriteArrayList<>();
    private final MetricsView view = new MetricsView(this);

    /** Rises whenever a group comes or goes. */
    private volatile long generation;

    private volatile Executor threadStarter = Runnable::run;

    private volatile @Nullable String clusterId;

    public ProducerMetrics(String clientId, LongSupplier nowNanos) {
        this(clientId, nowNanos, Window.DEFAULT);
    }

    /** The clock is asked on readers' and callers' threads. It must agree with the times that are handed in. */
    public ProducerMetrics(String clientId, LongSupplier nowNanos, Window window) {
        this.window = window;
        this.clientId = clientId;
        this.clock = nowNanos;
    }

    /** The topic's recorder, the same one until {@link #removeTopic}. */
    public TopicMetrics topic(String name) {
        TopicMetrics topic;
        synchronized (lock) {
            topic = topics.get(name);
            if (topic != null) return topic;
            topic = new TopicMetrics(this, name);
            topics.put(name, topic);
        }
        groupsChanged();
        return topic;
    }

    /** Withdraws the topic's metrics. A recorder that is still held goes on counting towards the producer's. */
    public void removeTopic(String name) {
        synchronized (lock) {
            if (topics.remove(name) == null) return;
        }
        groupsChanged();
    }

    /** The broker's recorder, the same one until {@link #removeBroker}. Bootstrap addresses have negative ids. */
    public BrokerMetrics broker(int nodeId) {
        BrokerMetrics broker;
        synchronized (lock) {
            broker = brokers.get(nodeId);
            if (broker != null) return broker;
            broker = new BrokerMetrics(this, nodeId);
            brokers.put(nodeId, broker);
        }
        groupsChanged();
        return broker;
    }

    public void removeBroker(int nodeId) {
        synchronized (lock) {
            if (brokers.remove(nodeId) == null) return;
        }
        groupsChanged();
    }

    /** Says where to ask for a gauge's value. The supplier is called on readers' threads, with no lock held. */
    public void gauge(Gauge gauge, DoubleSupplier supplier) {
        overall.set(gauge, supplier);
    }

    /** Has a gauge report a function of what it has reported so far. */
    public void adjustGauge(Gauge gauge, DoubleUnaryOperator adjustment) {
        overall.adjust(gauge, adjustment);
    }

    /** Counts all of another engine's failed records too, both past and future. */
    public void countFailuresOf(ProducerMetrics other) {
        synchronized (other.lock) {
            for (Reason reason : Reason.values()) {
                other.failuresFor(reason)
                        .feed(
                                Quantity.FAILED_RECORDS,
                                Statistic.SUM,
                                records -> failed(reason, (int) records, nowNanos()));
            }
        }
    }

    /** One gauge's value, without the names and maps of {@link #view}. */
    public double read(Gauge gauge) {
        return overall.read(gauge);
    }

    /** Counts failed records that have no topic's recorder; {@link TopicMetrics#failed} includes this. */
    public void failed(Reason reason, int records, long nowNanos) {
        synchronized (lock) {
            overall.add(Quantity.FAILED_RECORDS, records, nowNanos);
            failuresFor(reason).add(Quantity.FAILED_RECORDS, records, nowNanos);
            if (reason == Reason.BUFFER_FULL) overall.add(Quantity.BUFFER_REFUSALS, records, nowNanos);
        }
    }

    /** A caller waited for buffer space, with or without success. */
    public void bufferWaited(long waitedNanos, long nowNanos) {
        synchronized (lock) {
            overall.add(Quantity.BUFFER_WAIT_NANOS, (double) waitedNanos, nowNanos);
        }
    }

    /** The I/O thread finished a turn of its loop. */
    public void ioTurn(long waitedNanos, long workedNanos, long nowNanos) {
        synchronized (lock) {
            overall.add(Quantity.IO_WAIT_NANOS, (double) waitedNanos, nowNanos);
            overall.add(Quantity.IO_WORK_NANOS, (double) workedNanos, nowNanos);
        }
    }

    public void timeSpent(BlockingCall call, long nanos) {
        long nowNanos = nowNanos();
        synchronized (lock) {
            overall.add(call.quantity, (double) nanos, nowNanos);
        }
    }

    /** Metadata named the cluster. The adapter passes this on to plug-ins that label their figures with it. */
    public void clusterIdentified(@Nullable String id) {
        clusterId = id;
    }

    public @Nullable String clusterId() {
        return clusterId;
    }

    /** What {@code Producer.metrics()} returns: a live, unmodifiable map. */
    public MetricsView view() {
        return view;
    }

    /** Registers MBeans under {@code sluice.producer}, from another thread and after a pause that spares start-up. */
    public void publishToJmx() {
        publishTo(new JmxSubscriber("sluice.producer"));
    }

    /** Keeps the subscriber informed of the groups that come and go, until {@link #close}. */
    public Publisher publishTo(Subscriber subscriber) {
        Publisher publisher = new Publisher(this, subscriber);
        publishers.add(publisher);
        publisher.publishSoon();
        return publisher;
    }

    /** Closes the subscribers and ends their threads. The view stays readable. */
    /** Has a publisher's thread started by a task of this executor, which repeats the task if no thread can be had. */
    public void startThreadsThrough(Executor starter) {
        threadStarter = starter;
    }

    @Override
    public void close() {
        for (Publisher publisher : publishers) publisher.close();
    }

    /** The groups that exist now, the producer's own first. */
    public List<MetricGroup> groups() {
        List<MetricGroup> groups = new ArrayList<>();
        groups.add(overall);
        synchronized (lock) {
            for (Reason reason : Reason.values()) groups.add(failuresFor(reason));
            for (BrokerMetrics broker : brokers.values()) groups.add(broker.group);
            for (TopicMetrics topic : topics.values()) topic.addGroupsTo(groups);
        }
        return groups;
    }

    void groupsChanged() {
        synchronized (lock) {
            generation++;
        }
        view.invalidate();
        for (Publisher publisher : publishers) publisher.publishSoon();
    }

    Executor threadStarter() {
        return threadStarter;
    }

    long generation() {
        return generation;
    }

    String clientId() {
        return clientId;
    }

    long nowNanos() {
        return clock.getAsLong();
    }

    private MetricGroup failuresFor(Reason reason) {
        MetricGroup group = failures.get(reason);
        if (group == null) {
            group = new MetricGroup(this, MetricGroup.Scope.FAILURE, "", reason);
            failures.put(reason, group);
        }
        return group;
    }
}
