package io.sluice.differential;

import io.sluice.differential.Round.Ending;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Makes the story of a seed: its topics, its records and the changes between its rounds. */
final class StoryGenerator {
    private static final int MIN_METADATA_IDLE_MILLIS = 5000;

    private final SeededRandom random;
    private final Story story;
    private final Map<String, Integer> partitions = new LinkedHashMap<>();
    private final Map<String, Integer> sizeLimits = new HashMap<>();
    private final List<ClusterChange> lateTopics = new ArrayList<>();

    /** These exist only once a record has gone to them, so they are never changed. */
    private final List<String> onDemandTopics = new ArrayList<>();

    /** Whether sizes are the point. Other stories stay small, so that they cost little. */
    private final boolean bulky;

    /** Not with {@code acks=0}, where a bad record silently takes with it whichever records share its batch. */
    private final boolean hasBadRecords;

    private final boolean hosted;
    private final FaultGenerator faults;
    private boolean partitionCountsKnown = true;

    private StoryGenerator(SeededRandom random) {
        this.random = random;
        bulky = random.percent(25);
        hosted = random.percent(12);
        story = new Story(random.oneOf(1, 1, 1, 2, 3, 3, 3, 3, 5, 10));
        SettingsGenerator.into(story, random, bulky);
        ClusterGenerator.into(story, random, hosted);
        hasBadRecords = !story.acks().equals("0");
        faults = new FaultGenerator(random, story);
    }

    static Story from(long seed) {
        SeededRandom random = new SeededRandom(seed);
        if (random.percent(6)) return LimitStories.extremeSetting(random);
        if (random.percent(1)) return LimitStories.nearlyFullBuffer(random);
        if (random.percent(1)) return LimitStories.changingCompressionRatio(random);
        if (random.percent(1)) return LimitStories.fullRequests(random);
        return new StoryGenerator(random).draw();
    }

    private Story draw() {
        for (String topic : List.of("a", "b", "c").subList(0, random.oneOf(1, 1, 2, 3))) drawTopic(topic);
        int rounds = random.between(2, 4);
        for (int index = 0; index < rounds; index++) {
            List<ClusterChange> changes = index > 0 && random.percent(50) ? drawChanges() : List.of();
            Round round = faults.roundAround(drawBurst(), partitions);
            round.changes.addAll(changes);
            round.partitionCountsKnown = partitionCountsKnown;
            if (index == 0) {
                lateTopics.forEach(
                        creation -> round.with(ScheduledFault.until(creation).lasting(200)));
            }
            story.then(round.ending(drawEnding(index == rounds - 1)));
        }
        return story;
    }

    private void drawTopic(String topic) {
        if (story.clusterOptions.containsKey(ClusterGenerator.CREATES_TOPICS) && random.percent(50)) {
            partitions.put(topic, ClusterGenerator.DEFAULT_PARTITIONS);
            onDemandTopics.add(topic);
            return;
        }
        partitions.put(topic, random.oneOf(1, 1, 1, 2, 3, 3, 6, 12, 50));
        ClusterChange creation = ClusterChange.createTopic(topic, partitions.get(topic), drawTopicSettings(topic));
        boolean late = !story.clusterOptions.containsKey(ClusterGenerator.CREATES_TOPICS) && random.percent(8);
        (late ? lateTopics : story.setup).add(creation);
    }

    private Map<String, String> drawTopicSettings(String topic) {
        Map<String, String> settings = new HashMap<>();
        sizeLimits.remove(topic);
        if (random.percent(bulky ? 60 : 10)) settings.put("max.message.bytes", Integer.toString(drawSizeLimit(topic)));
        if (random.percent(bulky ? 40 : 10)) {
            settings.put("compression.type", random.oneOf("uncompressed", "uncompressed", "lz4", "snappy", "zstd"));
        }
        if (random.percent(10)) settings.put("message.timestamp.type", "LogAppendTime");
        if (random.percent(25)) settings.put("min.insync.replicas", "2");
        if (hasBadRecords && random.percent(8)) settings.put("cleanup.policy", "compact");
        return settings;
    }

    private int drawSizeLimit(String topic) {
        int limit = bulky
                ? random.oneOf(20_000, 100_000, 100_000, 200_000)
                : random.oneOf(hasBadRecords ? 3000 : 20_000, 20_000);
        // With acks=0 and a batch.size that is set above the limit, both producers lose batches, but not the same ones.
        sizeLimits.put(topic, hasBadRecords ? limit : Math.max(limit, 2 * (int) story.number("batch.size", 0)));
        return sizeLimits.get(topic);
    }

    private List<ClusterChange> drawChanges() {
        String topic = random.among(List.copyOf(partitions.keySet()));
        // A producer that cannot retry loses whichever records first meet a cluster that has changed.
        int kind = random.below(faults.canRetry() ? 10 : 5);
        if (kind == 0 || onDemandTopics.contains(topic)) {
            return List.of(ClusterChange.pause(random.oneOf(50, 400, 1400)));
        }
        return switch (kind) {
            case 1, 2, 3 -> grow(topic);
            case 4 -> List.of(ClusterChange.configureTopic(topic, "max.message.bytes", drawSizeLimit(topic)));
            case 5 -> List.of(forget(topic));
            case 6 -> List.of(ClusterChange.moveLeaders());
            case 7 -> List.of(ClusterChange.dropConnections());
            default -> recreate(topic);
        };
    }

    private ClusterChange forget(String topic) {
        return story.isTransactional() && story.rounds.size() == 1 && random.percent(80)
                ? ClusterChange.expireTransactionalId(story.settings.get("transactional.id"))
                : ClusterChange.forgetProducers(topic);
    }

    private List<ClusterChange> grow(String topic) {
        List<ClusterChange> changes = new ArrayList<>();
        if (story.number("metadata.max.idle.ms", 0) == MIN_METADATA_IDLE_MILLIS && random.percent(60)) {
            changes.add(ClusterChange.pause(2 * MIN_METADATA_IDLE_MILLIS + 1000));
        }
        changes.add(ClusterChange.growTopic(topic, partitions.merge(topic, random.between(1, 5), Integer::sum)));
        partitionCountsKnown = refreshesMetadata() && random.percent(85);
        if (partitionCountsKnown) changes.add(pauseForMetadata());
        return changes;
    }

    private List<ClusterChange> recreate(String topic) {
        if (story.clusterOptions.containsKey(ClusterGenerator.CREATES_TOPICS)) {
            return List.of(ClusterChange.moveLeaders());
        }
        boolean resized = refreshesMetadata() && random.percent(50);
        if (resized) partitions.put(topic, random.between(1, 6));
        List<ClusterChange> changes = new ArrayList<>(List.of(ClusterChange.deleteTopic(topic)));
        if (random.percent(30)) changes.add(ClusterChange.pause(400));
        changes.add(ClusterChange.createTopic(topic, partitions.get(topic), drawTopicSettings(topic)));
        if (resized) changes.add(pauseForMetadata());
        return changes;
    }

    private boolean refreshesMetadata() {
        return story.settings.containsKey("metadata.max.age.ms");
    }

    private ClusterChange pauseForMetadata() {
        // A fault of the round before may have left a request for metadata unanswered.
        boolean mayHang = !story.rounds.get(story.rounds.size() - 1).faults.isEmpty();
        long hangMillis = mayHang ? story.number("request.timeout.ms", 0) : 0;
        return ClusterChange.pause((int) (hangMillis + 2 * story.number("metadata.max.age.ms", 0) + 400));
    }

    private Burst drawBurst() {
        List<String> all = List.copyOf(partitions.keySet());
        List<String> topics = random.percent(50) ? all : List.of(random.among(all));
        int valueBytes = bulky ? random.oneOf(200, 1000, 1000, 1000, 8000) : random.oneOf(0, 10, 100, 100, 1000);
        int count = bulky
                ? random.oneOf(300_000, 600_000, 1_200_000) / Math.max(500, valueBytes)
                : random.oneOf(1, 5, 20, 60, 200);
        if (story.number("batch.size", Integer.MAX_VALUE) < 2000) count = Math.min(count, 60);
        Burst burst = new Burst(count, valueBytes, topics.toArray(String[]::new))
                .keys(random.oneOf(Burst.Keys.values()))
                .filledWith(random.oneOf(Burst.Filling.values()));
        for (Burst.Extra extra : Burst.Extra.values()) {
            if (random.percent(20)) burst.with(extra);
        }
        if (random.percent(15)) {
            burst.namingPartitions(
                    topics.stream().mapToInt(partitions::get).min().orElseThrow());
        }
        if (hasBadRecords && random.percent(6)) burst.withFutureTimestamp(random.below(count));
        if (hasBadRecords && random.percent(bulky ? 15 : 5)) {
            burst.withOutsized(random.below(count), drawOutsize(topics.get(0)));
        }
        if (random.percent(bulky ? 15 : 35)) burst.spreadOver(random.oneOf(100, 400, story.logsIn() ? 1600 : 800));
        if (count <= 5 && random.percent(40)) burst.oneByOne();
        return burst;
    }

    /** A size near a limit, on either side of it. What the buffer can hold is a documented difference, so not that one. */
    private int drawOutsize(String topic) {
        long requestLimit = story.number("max.request.size", hosted ? 500_000 : 1 << 20);
        long limit = random.percent(70) ? sizeLimits.getOrDefault(topic, 300_000) : requestLimit;
        long bytes = limit + random.oneOf(-1000, -150, -100, -50, 0, 1000);
        return (int) Math.min(bytes, story.number("buffer.memory", Long.MAX_VALUE) / 4);
    }

    private Ending drawEnding(boolean last) {
        if (story.isTransactional()) {
            return random.oneOf(Ending.COMMIT, Ending.COMMIT, Ending.COMMIT, Ending.COMMIT_WITH_OFFSETS, Ending.ABORT);
        }
        return last && random.percent(30) ? Ending.CLOSE : random.oneOf(Ending.WAIT, Ending.FLUSH);
    }
}
