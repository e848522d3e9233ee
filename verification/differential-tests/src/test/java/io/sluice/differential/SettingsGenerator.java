package io.sluice.differential;

import org.apache.kafka.clients.producer.RoundRobinPartitioner;

/** Draws a producer's settings. Most are often left unset, because that is where the two producers differ most. */
final class SettingsGenerator {
    /** A {@code delivery.timeout.ms} that is short enough for a story to wait out. */
    static final int SHORT_DELIVERY_MILLIS = 2000;

    private SettingsGenerator() {}

    static void into(Story story, SeededRandom random, boolean bulky) {
        guarantees(story, random);
        timing(story, random);
        batching(story, random, bulky);
        placement(story, random);
        if (random.percent(18)) story.login(random.oneOf("PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"));
    }

    private static void guarantees(Story story, SeededRandom random) {
        int kind = random.below(100);
        if (kind < 20) {
            story.set("transactional.id", "writer");
        } else if (kind < 30) {
            story.set("acks", 1);
        } else if (kind < 36) {
            story.set("acks", 0);
        } else if (kind < 42) {
            story.set("enable.idempotence", false);
        }
        if (random.percent(12)) story.set("retries", story.isTransactional() ? 3 : random.oneOf(0, 0, 1, 3));
        if (random.percent(30)) {
            story.set("max.in.flight.requests.per.connection", random.oneOf(1, 1, 2, story.isIdempotent() ? 4 : 20));
        }
    }

    private static void timing(Story story, SeededRandom random) {
        boolean impatient = random.percent(20);
        story.set("request.timeout.ms", impatient ? 500 : random.oneOf(500, 1000));
        story.set("max.block.ms", 8000);
        if (impatient || random.percent(90)) story.set("delivery.timeout.ms", impatient ? SHORT_DELIVERY_MILLIS : 8000);
        if (impatient || random.percent(75)) {
            story.set("retry.backoff.ms", random.oneOf(10, 20, 50)).set("retry.backoff.max.ms", random.oneOf(50, 100));
            story.set("reconnect.backoff.ms", random.oneOf(10, 50))
                    .set("reconnect.backoff.max.ms", random.oneOf(50, 100));
        }
        if (random.percent(70)) {
            story.set("socket.connection.setup.timeout.ms", 500).set("socket.connection.setup.timeout.max.ms", 1000);
        }
        if (random.percent(10)) story.set("connections.max.idle.ms", random.oneOf(300, 1200));
        if (random.percent(10)) story.set("metadata.recovery.strategy", "none");
        if (random.percent(8)) story.set("metadata.recovery.rebootstrap.trigger.ms", 300);
    }

    private static void batching(Story story, SeededRandom random, boolean bulky) {
        if (random.percent(50)) story.set("linger.ms", random.oneOf(0, 1, 20, 50, 200));
        if (random.percent(25)) {
            story.set("batch.size", bulky ? random.oneOf(16_384, 65_536, 500_000) : random.oneOf(0, 200, 1000, 16_384));
        }
        if (random.percent(50)) story.set("compression.type", random.oneOf("gzip", "snappy", "lz4", "zstd", "zstd"));
        if (random.percent(10)) story.set("max.request.size", random.oneOf(20_000, 100_000, 2_000_000));
        boolean mayBlock = story.number("delivery.timeout.ms", 0) != SHORT_DELIVERY_MILLIS;
        if (mayBlock && !story.settings.containsKey("batch.size") && random.percent(12)) {
            story.set("buffer.memory", random.oneOf(100_000, 300_000, 1_000_000));
        }
        if (random.percent(8)) story.set("send.buffer.bytes", random.oneOf(-1, 16_384));
    }

    private static void placement(Story story, SeededRandom random) {
        int kind = random.below(100);
        if (kind < 20) {
            story.set("partitioner.class", ByValuePartitioner.class.getName());
        } else if (kind < 25) {
            story.set("partitioner.class", RoundRobinPartitioner.class.getName());
        } else if (kind < 30) {
            story.set("partitioner.ignore.keys", true);
        } else if (kind < 35) {
            story.set("partitioner.adaptive.partitioning.enable", false);
        } else if (kind < 42) {
            story.set("partitioner.availability.timeout.ms", 100);
        }
        if (random.percent(40)) {
            story.set("metadata.max.age.ms", random.oneOf(150, 300));
            if (random.percent(kind < 20 ? 60 : 15)) story.set("metadata.max.idle.ms", 5000);
        }
    }
}
