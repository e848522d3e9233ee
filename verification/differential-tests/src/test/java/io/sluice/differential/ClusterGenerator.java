package io.sluice.differential;

import io.sluice.broker.Api;
import java.time.Duration;
import java.util.List;

/** Draws what kind of cluster a producer meets: its age, its replication, and the habits of hosted services. */
final class ClusterGenerator {
    static final String CREATES_TOPICS = "creates topics on demand";
    static final String ELECTS_UNCLEANLY = "allows unclean elections";
    static final String ENDS_LOGINS = "ends logins after 1300 ms";
    static final int DEFAULT_PARTITIONS = 3;

    /** The largest request that Azure Event Hubs takes: a little under the default {@code max.request.size}. */
    static final int HOSTED_REQUEST_BYTES = 1_046_528;

    private static final int FIRST_PRODUCE_WITH_ZSTD = 7;

    /** The newest version of an API in Kafka 2.1 and in 2.8. */
    private record Offer(Api api, int in21, int in28) {}

    private static final List<Offer> OFFERS = List.of(
            new Offer(Api.API_VERSIONS, 2, 3),
            new Offer(Api.METADATA, 7, 11),
            new Offer(Api.PRODUCE, 7, 9),
            new Offer(Api.INIT_PRODUCER_ID, 1, 4),
            new Offer(Api.FIND_COORDINATOR, 2, 3),
            new Offer(Api.ADD_PARTITIONS_TO_TXN, 1, 3),
            new Offer(Api.ADD_OFFSETS_TO_TXN, 1, 3),
            new Offer(Api.TXN_OFFSET_COMMIT, 2, 3),
            new Offer(Api.END_TXN, 1, 3),
            new Offer(Api.SASL_AUTHENTICATE, 0, 2));

    private ClusterGenerator() {}

    static void into(Story story, SeededRandom random, boolean hosted) {
        if (random.percent(25)) {
            story.cluster(CREATES_TOPICS, builder -> builder.defaultPartitions(DEFAULT_PARTITIONS));
        } else {
            story.cluster("creates no topics on demand", builder -> builder.autoCreateTopics(false));
        }
        replication(story, random);
        boolean current = versions(story, random);
        if (story.logsIn() && current && random.percent(60)) {
            story.cluster(ENDS_LOGINS, builder -> builder.sessionLifetime(Duration.ofMillis(1300)));
        }
        if (story.isTransactional() && random.percent(40)) {
            int millis = random.oneOf(20, 150);
            story.cluster(
                    "writes markers after " + millis + " ms",
                    builder -> builder.markerDelay(Duration.ofMillis(millis)));
        }
        if (hosted) hostedHabits(story, random);
    }

    private static void replication(Story story, SeededRandom random) {
        if (story.nodes == 1) return;
        if (random.percent(25)) {
            int replicas = random.oneOf(1, 2);
            story.cluster("keeps " + replicas + " replicas", builder -> builder.defaultReplicationFactor(replicas));
        }
        // With fewer acks, a follower that lags makes it a matter of luck which records survive their leader.
        if (!story.acks().equals("all")) return;
        if (random.percent(25)) {
            story.cluster("replicates in 10 ms", builder -> builder.replicationDelay(Duration.ofMillis(10)));
        }
        if (random.percent(50)) {
            story.cluster("allows 200 ms of lag", builder -> builder.maxReplicaLag(Duration.ofMillis(200)));
        }
        if (!story.isTransactional() && random.percent(8)) {
            story.cluster(ELECTS_UNCLEANLY, builder -> builder.topicDefault("unclean.leader.election.enable", "true"));
        }
    }

    /** Returns whether the cluster is newer than Kafka 2.1. */
    private static boolean versions(Story story, SeededRandom random) {
        int kind = random.below(100);
        if (kind < 24) {
            boolean oldest = kind < 12;
            story.cluster("has transaction version 1", builder -> builder.transactionVersion(1));
            story.given(new ClusterChange(
                    "the request versions are those of Kafka " + (oldest ? "2.1" : "2.8"),
                    cluster -> OFFERS.forEach(
                            offer -> cluster.broker.capVersion(offer.api, oldest ? offer.in21 : offer.in28))));
            return !oldest;
        }
        if (kind < 34) {
            int oldest = "zstd".equals(story.settings.get("compression.type")) ? FIRST_PRODUCE_WITH_ZSTD : 3;
            story.given(ClusterChange.capVersion(Api.PRODUCE, random.between(oldest, 11)));
        } else if (kind < 40) {
            story.given(ClusterChange.capVersion(Api.METADATA, random.between(4, 12)));
        } else if (story.isTransactional() && kind < 55) {
            story.given(ClusterChange.capVersion(random.oneOf(Api.END_TXN, Api.END_TXN, Api.TXN_OFFSET_COMMIT), 4));
        } else if (story.isTransactional() && kind < 70) {
            story.cluster("has transaction version 1", builder -> builder.transactionVersion(1));
        }
        if (story.isTransactional() && kind < 55 && random.percent(60)) {
            story.splitsTransactionProtocols = kind < 34 || kind >= 40;
            story.given(ClusterChange.finalizeTransactionVersion(2));
        }
        return true;
    }

    private static void hostedHabits(Story story, SeededRandom random) {
        if (story.number("max.request.size", 0) < 1 << 20) {
            story.given(ClusterChange.refuseLargeRequests(HOSTED_REQUEST_BYTES));
        }
        if (random.percent(80)) story.cluster("answers acks=0", builder -> builder.answerAcksZero(true));
        if (!story.acks().equals("0") && !story.settings.containsKey("retries") && random.percent(50)) {
            story.cluster(
                    "silently drops connections that are idle for 1200 ms",
                    builder -> builder.silenceIdleConnections(Duration.ofMillis(1200)));
        }
    }
}
