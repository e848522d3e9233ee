package io.sluice.differential;

import io.sluice.broker.Api;
import io.sluice.broker.BrokerNode;
import io.sluice.broker.Fault;
import io.sluice.broker.FutureRequests;
import io.sluice.broker.KafkaError;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Something that goes wrong during a round.
 *
 * @param start begins the fault, and returns what ends it
 * @param atRecord it begins just before this record of the burst is sent
 * @param millis how long it lasts, or {@link #REST_OF_ROUND}
 */
record ScheduledFault(String description, Function<TestCluster, Runnable> start, int atRecord, int millis) {
    static final int REST_OF_ROUND = -1;

    /** The requests that a fault strikes. */
    record Requests(String description, boolean isCounted, Function<TestCluster, FutureRequests> select) {
        static Requests next(int count, Api api) {
            return new Requests("the next " + count + " " + api, true, cluster -> cluster.broker.onNext(count, api));
        }

        static Requests every(Api api) {
            return new Requests("every " + api, false, cluster -> cluster.broker.onEvery(api));
        }

        Requests atNode(int node) {
            return new Requests(description + " at node " + node, isCounted, select.andThen(all -> all.atNode(node)));
        }

        Requests forTopic(String topic) {
            return new Requests(description + " for " + topic, isCounted, select.andThen(all -> all.forTopic(topic)));
        }

        Requests forPartition(String topic, int partition) {
            return new Requests(
                    description + " for " + topic + "-" + partition,
                    isCounted,
                    select.andThen(all -> all.forPartition(topic, partition)));
        }

        Requests reloginsOnly() {
            return new Requests(
                    description + " of a re-login", isCounted, select.andThen(FutureRequests::reloginsOnly));
        }

        ScheduledFault suffer(Effect effect) {
            return of(description + ": " + effect.description, cluster -> {
                Fault fault = effect.arm.apply(select.apply(cluster));
                cluster.strikes.watch(fault, effect, isCounted);
                return fault::clear;
            });
        }
    }

    /**
     * What a fault does to them.
     *
     * @param delayMillis how long it holds up a request that it strikes, before any backoff
     */
    record Effect(String description, int delayMillis, Function<FutureRequests, Fault> arm) {
        static final int UNTIL_REQUEST_TIMEOUT = Integer.MAX_VALUE;

        static final Effect DISCONNECT = new Effect("disconnected", FutureRequests::disconnect);
        static final Effect RESET = new Effect("reset", FutureRequests::reset);
        static final Effect LOST_ANSWER =
                new Effect("carried out, then disconnected", FutureRequests::appendThenDisconnect);
        static final Effect CUT_REQUEST = new Effect("cut off half read", FutureRequests::cutRequest);
        static final Effect CUT_ANSWER = new Effect("cut off half answered", FutureRequests::cutResponse);
        static final Effect LATE =
                new Effect("disconnected, and carried out when the fault ends", FutureRequests::disconnectAndHold);
        static final Effect HOLD = new Effect("held", FutureRequests::hold);
        static final Effect SILENCE = new Effect("ignored", UNTIL_REQUEST_TIMEOUT, FutureRequests::goSilent);
        static final Effect SILENCE_AFTER = new Effect(
                "carried out, and never answered", UNTIL_REQUEST_TIMEOUT, FutureRequests::appendThenGoSilent);
        static final Effect REFUSED_LOGIN =
                new Effect("refused", requests -> requests.refuseLogin("Too many connects"));

        Effect(String description, Function<FutureRequests, Fault> arm) {
            this(description, 0, arm);
        }

        static Effect error(KafkaError error) {
            return new Effect("refused with " + error, requests -> requests.failWith(error));
        }

        static Effect errorAfterAppend(KafkaError error) {
            return new Effect("carried out, then answered " + error, requests -> requests.appendThenFailWith(error));
        }

        static Effect delay(int millis) {
            return new Effect(
                    "delayed by " + millis + " ms", millis, requests -> requests.delay(Duration.ofMillis(millis)));
        }

        static Effect lateAnswer(int millis) {
            return new Effect(
                    "answered " + millis + " ms late",
                    millis,
                    requests -> requests.appendThenDelay(Duration.ofMillis(millis)));
        }

        static Effect throttle(int millis) {
            return new Effect(
                    "throttled for " + millis + " ms",
                    millis,
                    requests -> requests.throttle(Duration.ofMillis(millis)));
        }
    }

    static ScheduledFault of(String description, Function<TestCluster, Runnable> start) {
        return new ScheduledFault(description, start, 0, REST_OF_ROUND);
    }

    static ScheduledFault of(ClusterChange change) {
        return of(change.description(), cluster -> {
            change.action().accept(cluster);
            return () -> {};
        });
    }

    static ScheduledFault stop(List<Integer> nodes) {
        return onNodes(nodes, "stopped", BrokerNode::stop, BrokerNode::start);
    }

    static ScheduledFault freeze(List<Integer> nodes) {
        return onNodes(nodes, "frozen", BrokerNode::freeze, BrokerNode::thaw);
    }

    static ScheduledFault holdReplication(List<Integer> nodes) {
        return onNodes(nodes, "not replicating", BrokerNode::holdReplication, BrokerNode::resumeReplication);
    }

    static ScheduledFault staleMetadata(List<Integer> nodes) {
        return onNodes(nodes, "giving stale metadata", BrokerNode::freezeMetadata, BrokerNode::thawMetadata)
                .and(ClusterChange.moveLeaders());
    }

    /** A node misses some records, and then leads without them, where topics allow that. */
    static ScheduledFault uncleanElection(int node) {
        return of("node " + node + " is stopped, and starts first after all others have stopped too", cluster -> {
            cluster.broker.node(node).stop();
            return () -> {
                cluster.broker.nodes().forEach(BrokerNode::stop);
                cluster.readLogs();
                cluster.broker.node(node).start();
                cluster.broker.nodes().forEach(BrokerNode::start);
            };
        });
    }

    /** The node first moves away from its bootstrap address, since both producers may rightly follow one of those. */
    static ScheduledFault foreignCluster(int node) {
        return of("node " + node + " moves to an address that leads to another cluster", cluster -> {
            BrokerNode stranger = cluster.foreign().node(node);
            cluster.broker.node(node).moveToNewPort();
            cluster.broker.node(node).divertTo(stranger);
            return () -> {
                cluster.broker.node(node).endDiversion();
                stranger.dropConnections();
            };
        });
    }

    static ScheduledFault denyTopic(String user, String topic) {
        return of("topic " + topic + " is forbidden", cluster -> {
            cluster.broker.denyTopic(user, topic);
            return () -> cluster.broker.allowTopic(user, topic);
        });
    }

    /** A change that comes only when the fault ends. */
    static ScheduledFault until(ClusterChange change) {
        return of(
                "it takes a while until " + change,
                cluster -> () -> change.action().accept(cluster));
    }

    private static ScheduledFault onNodes(
            List<Integer> nodes, String state, Consumer<BrokerNode> begin, Consumer<BrokerNode> end) {
        return of("nodes " + nodes + " are " + state, cluster -> {
            nodes.forEach(node -> begin.accept(cluster.broker.node(node)));
            return () -> nodes.forEach(node -> end.accept(cluster.broker.node(node)));
        });
    }

    /** Makes a change as soon as the fault has begun. */
    ScheduledFault and(ClusterChange change) {
        Function<TestCluster, Runnable> both = cluster -> {
            Runnable end = start.apply(cluster);
            change.action().accept(cluster);
            return end;
        };
        return new ScheduledFault(description + ", and " + change, both, atRecord, millis);
    }

    ScheduledFault at(int record) {
        return new ScheduledFault(description, start, record, millis);
    }

    ScheduledFault lasting(int duration) {
        return new ScheduledFault(description, start, atRecord, duration);
    }

    @Override
    public String toString() {
        return description
                + (atRecord > 0 ? ", from record " + atRecord : "")
                + (millis == REST_OF_ROUND ? "" : ", for " + millis + " ms");
    }
}
