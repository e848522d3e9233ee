package io.sluice.differential;

import io.sluice.broker.Api;
import io.sluice.broker.MiniBroker;
import io.sluice.broker.MiniBrokerBuilder;
import io.sluice.broker.PartitionState;
import io.sluice.broker.StoredRecord;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The cluster of one run, and every record that a consumer could have read from it. */
final class TestCluster implements AutoCloseable {
    static final String USER = "app";
    static final String PASSWORD = "secret";

    /** A record in a log. {@code contents} is a hash of its key, value and headers. */
    record Stored(int id, String topic, int partition, long offset, long timestamp, int contents) {}

    // Below the ports that the system hands out, so that a stopped node's port goes to no other cluster or socket.
    private static final int FIRST_PORT = 20_000;
    private static final int PORTS = 12_000;
    private static final int BIND_ATTEMPTS = 20;
    private static final AtomicInteger PORTS_USED =
            new AtomicInteger(ThreadLocalRandom.current().nextInt(PORTS));

    private static final int OPENING_WAIT_MILLIS = 3000;
    private static final int MARKER_WAIT_MILLIS = 1000;

    final MiniBroker broker;

    final Strikes strikes;
    private final Story story;
    private final boolean transactional;
    private final Set<Stored> stored = new LinkedHashSet<>();

    private @Nullable TestCluster foreign;

    TestCluster(Story story) {
        this.story = story;
        strikes = new Strikes(story);
        MiniBrokerBuilder builder = MiniBroker.builder().nodes(story.nodes);
        story.clusterOptions.values().forEach(option -> option.accept(builder));
        broker = start(builder, story.nodes);
        transactional = story.isTransactional();
    }

    private static MiniBroker start(MiniBrokerBuilder builder, int nodes) {
        for (int attempt = 1; ; attempt++) {
            try {
                return builder.port(FIRST_PORT + PORTS_USED.getAndAdd(nodes) % PORTS)
                        .start();
            } catch (UncheckedIOException taken) {
                if (attempt == BIND_ATTEMPTS) throw taken;
            }
        }
    }

    void moveLeaders() {
        for (String topic : broker.topics()) {
            for (int partition = broker.partitionCount(topic) - 1; partition >= 0; partition--) {
                PartitionState state = broker.partition(topic, partition);
                List<Integer> inSync = state.inSync();
                if (inSync.size() < 2) continue;
                broker.moveLeader(topic, partition, inSync.get((inSync.indexOf(state.leader()) + 1) % inSync.size()));
            }
        }
    }

    /** Another cluster of the same kind, with the same topics and users. It starts when first asked for. */
    MiniBroker foreign() {
        if (foreign == null) {
            foreign = new TestCluster(story);
            story.setup.forEach(change -> change.action().accept(foreign));
        }
        return foreign.broker;
    }

    /** What the other cluster was sent, beyond the requests by which a client finds out where it is. */
    List<Api> requestsToForeignCluster() {
        if (foreign == null) return List.of();
        Set<Api> harmless = EnumSet.of(Api.API_VERSIONS, Api.METADATA, Api.SASL_HANDSHAKE, Api.SASL_AUTHENTICATE);
        return Arrays.stream(Api.values())
                .filter(api -> !harmless.contains(api) && foreign.broker.requestCount(api) > 0)
                .toList();
    }

    /** Returns once a transaction has a record in a log, or when it seems that none will. */
    void awaitOpenTransaction() {
        for (int waitedMillis = 0; waitedMillis < OPENING_WAIT_MILLIS && !hasOpenTransaction(); waitedMillis += 20) {
            StoryPlayer.sleep(20);
        }
    }

    private boolean hasOpenTransaction() {
        return broker.topics().stream()
                .anyMatch(topic -> IntStream.range(0, broker.partitionCount(topic))
                        .anyMatch(partition -> !isStable(broker.partition(topic, partition))));
    }

    Map<String, Integer> partitionCounts() {
        return broker.topics().stream().collect(Collectors.toMap(topic -> topic, broker::partitionCount));
    }

    Map<Api, Long> requestCounts() {
        Map<Api, Long> counts = new EnumMap<>(Api.class);
        for (Api api : Api.values()) counts.put(api, broker.requestCount(api));
        return counts;
    }

    /** Returns every record read so far, in each log's order. Call it before the cluster is made to lose records. */
    synchronized List<Stored> readLogs() {
        for (String topic : broker.topics()) {
            if (transactional) awaitMarkers(topic);
            for (StoredRecord record : transactional ? broker.committedRecords(topic) : broker.records(topic)) {
                stored.add(new Stored(
                        Burst.idOf(record),
                        topic,
                        record.partition(),
                        record.offset(),
                        record.timestamp(),
                        hashOf(record)));
            }
        }
        return List.copyOf(stored);
    }

    /** The wait has a limit because a producer that has failed leaves its transaction open. */
    private void awaitMarkers(String topic) {
        int waitedMillis = 0;
        for (int partition = broker.partitionCount(topic) - 1; partition >= 0; partition--) {
            for (;
                    waitedMillis < MARKER_WAIT_MILLIS && !isStable(broker.partition(topic, partition));
                    waitedMillis += 20) {
                StoryPlayer.sleep(20);
            }
        }
    }

    private static boolean isStable(PartitionState state) {
        return state.lastStableOffset() == state.endOffset();
    }

    private static int hashOf(StoredRecord record) {
        int hash = 31 * Arrays.hashCode(record.key()) + Arrays.hashCode(record.value());
        for (StoredRecord.Header header : record.headers()) {
            hash = 31 * (31 * hash + header.key().hashCode()) + Arrays.hashCode(header.value());
        }
        return hash;
    }

    @Override
    public void close() {
        broker.close();
        if (foreign != null) foreign.close();
    }
}
