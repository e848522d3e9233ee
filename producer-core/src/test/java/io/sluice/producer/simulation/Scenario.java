package io.sluice.producer.simulation;

import static io.sluice.producer.simulation.Dice.MILLISECOND;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The cluster, the topics and the producer's settings of one run. Times are short, so that limits are reached. */
final class Scenario {
    static final String TRANSACTIONAL_ID = "simulated";
    static final int FIRST_PORT = 9092;
    static final int MAX_REQUEST_BYTES = 6000;
    static final int MAX_RETRY_BACKOFF_MILLIS = 80;

    /** The least {@code metadata.max.idle.ms}. A topic is retired within twice that. */
    static final int MAX_IDLE_MILLIS = 5000;

    static final long RETIRED_AFTER_NANOS = (2 * MAX_IDLE_MILLIS + 100) * MILLISECOND;

    /** Stands for a {@code batch.size} that is not set. */
    private static final int DEFAULT_BATCH_BYTES = Integer.MAX_VALUE;

    /** How much goes wrong. */
    enum FaultLevel {
        /** Nothing goes wrong, so nothing may fail. */
        NONE,
        /** One broker freezes and nothing else goes wrong, so nothing sent elsewhere may fail. */
        ONE_STALL,
        STORM
    }

    /** Whose request versions the brokers offer. */
    enum Release {
        KAFKA_2_1,
        KAFKA_2_8,
        LATEST
    }

    /** @param storedCodec the topic's own {@code compression.type}: unless it is "producer", the broker recompresses */
    record Topic(
            String name,
            int partitions,
            int maxMessageBytes,
            String storedCodec,
            String codec,
            int batchBytes,
            int deliveryTimeoutMillis) {}

    final boolean transactional;
    final boolean shortOfMemory;
    final FaultLevel faults;
    final Release release;
    final int nodes;
    final int replicas;
    final int transactionVersion;
    final String acks;
    final boolean idempotent;
    final boolean gapless;
    final int maxInFlight;
    final int retries;
    final int bufferBytes;
    final int requestTimeoutMillis;
    final List<Topic> topics = new ArrayList<>();
    final Map<String, Object> settings = new HashMap<>();

    /** Bursts and batches are large, so that size limits matter. */
    final boolean bulky;

    /** The application pauses for so long that its topics are retired, and then uses them again. */
    final boolean goesIdle;

    /** Records are sent, and faults begin, for this long. */
    final long busyNanos;

    Scenario(Dice dice, boolean transactional, boolean shortOfMemory) {
        this.shortOfMemory = shortOfMemory;
        this.transactional = transactional;
        faults = shortOfMemory || dice.percent(94)
                ? FaultLevel.STORM
                : transactional || dice.percent(50) ? FaultLevel.NONE : FaultLevel.ONE_STALL;
        release = dice.percent(80) ? Release.LATEST : dice.oneOf(List.of(Release.KAFKA_2_1, Release.KAFKA_2_8));
        nodes = faults == FaultLevel.ONE_STALL ? 3 : dice.percent(3) ? 10 : dice.oneOf(1, 2, 3, 3);
        replicas = faults == FaultLevel.ONE_STALL ? 1 : dice.between(1, Math.min(nodes, 3));
        transactionVersion = release == Release.LATEST && dice.percent(62) ? 2 : 1;
        idempotent = transactional || dice.percent(82);
        acks = idempotent ? "all" : dice.oneOf(List.of("0", "1", "all"));
        gapless = idempotent && !transactional && isStormy() && dice.percent(20);
        maxInFlight = dice.oneOf(1, 2, 5, 5, 5, 5);
        retries = isStormy() && dice.percent(10) ? dice.between(idempotent ? 1 : 0, 3) : Integer.MAX_VALUE;
        bulky = isStormy() && dice.percent(30);
        bufferBytes =
                faults == FaultLevel.ONE_STALL ? 65_536 : isStormy() && dice.percent(bulky ? 5 : 25) ? 12_000 : 1 << 20;
        requestTimeoutMillis = isStormy() ? dice.oneOf(60, 120, 250) : 1000;
        busyNanos = dice.between(150, 700) * MILLISECOND;

        goesIdle = isStormy() && dice.percent(10);
        drawSettings(dice);
        drawTopics(dice);
    }

    boolean isStormy() {
        return faults == FaultLevel.STORM;
    }

    long requestTimeoutNanos() {
        return requestTimeoutMillis * MILLISECOND;
    }

    private void drawSettings(Dice dice) {
        List<String> addresses = new ArrayList<>();
        for (int node = 0; node < nodes; node++) addresses.add("localhost:" + (FIRST_PORT + node));
        settings.put("bootstrap.servers", addresses);
        settings.put("client.id", "simulated");
        settings.put("metric.reporters", List.of());
        settings.put("acks", acks);
        settings.put("enable.idempotence", idempotent);
        settings.put("enable.gapless.guarantee", gapless);
        settings.put("max.in.flight.requests.per.connection", maxInFlight);
        settings.put("buffer.memory", bufferBytes);
        settings.put("max.request.size", MAX_REQUEST_BYTES);
        settings.put("request.timeout.ms", requestTimeoutMillis);
        settings.put("retry.backoff.ms", dice.oneOf(5, 20));
        settings.put("retry.backoff.max.ms", MAX_RETRY_BACKOFF_MILLIS);
        settings.put("reconnect.backoff.ms", 15);
        settings.put("reconnect.backoff.max.ms", 100);
        settings.put("socket.connection.setup.timeout.ms", requestTimeoutMillis);
        settings.put("socket.connection.setup.timeout.max.ms", 2 * requestTimeoutMillis);
        settings.put("metadata.recovery.rebootstrap.trigger.ms", 1500);
        if (dice.percent(75)) settings.put("linger.ms", dice.oneOf(0, 0, 2, 20));
        if (dice.percent(10)) settings.put("metadata.max.age.ms", 200);
        if (dice.percent(10)) settings.put("connections.max.idle.ms", 100);
        if (dice.percent(10)) settings.put("partitioner.availability.timeout.ms", 50);
        if (goesIdle) settings.put("metadata.max.idle.ms", MAX_IDLE_MILLIS);
        if (retries < Integer.MAX_VALUE) settings.put("retries", retries);
        if (transactional) {
            settings.put("transactional.id", TRANSACTIONAL_ID);
            settings.put("transaction.timeout.ms", isStormy() && dice.percent(10) ? 400 : 60_000);
        }
    }

    /** The first topic has the producer's own settings, and the second overrides them. */
    private void drawTopics(Dice dice) {
        int count = faults == FaultLevel.ONE_STALL ? 1 : dice.oneOf(1, 1, 2);
        for (String name : List.of("alpha", "beta").subList(0, count)) {
            String codec = dice.percent(70) ? "none" : dice.oneOf(List.of("gzip", "snappy", "lz4", "zstd"));
            Topic topic = new Topic(
                    name,
                    faults == FaultLevel.ONE_STALL ? dice.oneOf(3, 9, 24) : dice.oneOf(1, 1, 2, 3),
                    isStormy() && dice.percent(30) ? 500 : 4000 + MAX_REQUEST_BYTES,
                    !codec.equals("none") && dice.percent(50) ? "uncompressed" : "producer",
                    codec,
                    bulky
                            ? dice.oneOf(1000, 2000, DEFAULT_BATCH_BYTES)
                            : dice.oneOf(0, 150, 400, 2000, DEFAULT_BATCH_BYTES),
                    requestTimeoutMillis + (isStormy() ? dice.oneOf(bulky ? 3000 : 25, 100, 400, 3000) : 3000));
            String prefix = topics.isEmpty() ? "" : "topic." + name + ".";
            settings.put(prefix + "compression.type", topic.codec());
            settings.put(prefix + "delivery.timeout.ms", topic.deliveryTimeoutMillis());
            if (topic.batchBytes() != DEFAULT_BATCH_BYTES || !topics.isEmpty()) {
                settings.put(prefix + "batch.size", Math.min(topic.batchBytes(), MAX_REQUEST_BYTES));
            }
            if (!topics.isEmpty()) settings.put(prefix + "linger.ms", dice.oneOf(0, 10));
            topics.add(topic);
        }
    }

    @Override
    public String toString() {
        return "%s, %s, %d nodes, %d replicas, transaction.version %d, %s, %s"
                .formatted(faults, release, nodes, replicas, transactionVersion, topics, new TreeMap<>(settings));
    }
}
