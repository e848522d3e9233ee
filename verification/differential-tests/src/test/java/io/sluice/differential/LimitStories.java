package io.sluice.differential;

import io.sluice.broker.Api;
import io.sluice.differential.Burst.Filling;
import io.sluice.differential.Round.Ending;
import io.sluice.differential.ScheduledFault.Effect;
import io.sluice.differential.ScheduledFault.Requests;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.config.ConfigDef;

/** Stories that press against one limit. Independent choices would too seldom come together in these ways. */
final class LimitStories {
    private LimitStories() {}

    /** One numeric setting at an end of its range. Faults would make the outcome a race, so there are none. */
    static Story extremeSetting(SeededRandom random) {
        ConfigDef.ConfigKey setting = random.among(ProducerConfig.configDef().configKeys().values().stream()
                .filter(key -> key.type == ConfigDef.Type.INT || key.type == ConfigDef.Type.LONG)
                .filter(key -> !key.name.startsWith("sasl."))
                .sorted((one, other) -> one.name.compareTo(other.name))
                .toList());
        long largest = setting.type == ConfigDef.Type.INT ? Integer.MAX_VALUE : Long.MAX_VALUE;
        Story story = new Story(random.oneOf(1, 3)).set("max.block.ms", 2000);
        if (!List.of("linger.ms", "request.timeout.ms").contains(setting.name) || random.percent(50)) {
            story.set("request.timeout.ms", 2000)
                    .set("delivery.timeout.ms", random.oneOf(2000, 2005, 2005, 3000, 3000));
        }
        return story.set(setting.name, random.oneOf(0L, 1L, -1L, largest))
                .then(new Round(new Burst(3, 100, "a")).ending(Ending.FLUSH));
    }

    /** With one broker there is no healthy partition to keep a reserve for, so the whole buffer should be of use. */
    static Story nearlyFullBuffer(SeededRandom random) {
        int bufferBytes = random.oneOf(1 << 20, 4 << 20);
        int recordBytes = 4000;
        int records = bufferBytes / 100 * random.between(70, 88) / recordBytes;
        return new Story(1)
                .set("buffer.memory", bufferBytes)
                .set("max.block.ms", 200)
                .then(new Round(new Burst(1, 10, "a")))
                .then(new Round(new Burst(records, recordBytes, "a"))
                        .with(Requests.every(Api.PRODUCE).suffer(Effect.HOLD).lasting(1000)));
    }

    /** Records that compress to almost nothing overshoot a limit. What a producer learns from that must not last. */
    static Story changingCompressionRatio(SeededRandom random) {
        Map<String, String> topicSettings = Map.of(
                "max.message.bytes", random.oneOf("50000", "100000"),
                "compression.type", random.oneOf("uncompressed", "uncompressed", "snappy", "producer"));
        Story story = new Story(random.oneOf(1, 3))
                .given(ClusterChange.createTopic("a", random.oneOf(1, 1, 2), topicSettings))
                .set("compression.type", random.oneOf("zstd", "zstd", "gzip", "lz4"))
                .set("linger.ms", random.oneOf(20, 200));
        for (Filling filling :
                List.of(Filling.ZEROS, random.oneOf(Filling.values()), random.oneOf(Filling.TEXT, Filling.NOISE))) {
            story.then(new Round(new Burst(600, 1000, "a").filledWith(filling)).ending(Ending.FLUSH));
        }
        return story;
    }

    /** A backlog on several partitions of one broker fills requests to the brim. */
    static Story fullRequests(SeededRandom random) {
        int partitions = random.oneOf(4, 4, 5, 8);
        int valueBytes = random.oneOf(200, 300, 400);
        return new Story(1)
                .given(ClusterChange.createTopic("a", partitions))
                .given(ClusterChange.refuseLargeRequests(ClusterGenerator.HOSTED_REQUEST_BYTES))
                .set("request.timeout.ms", 3000)
                .set("delivery.timeout.ms", 8000)
                .set("max.in.flight.requests.per.connection", random.oneOf(1, 1, 5))
                .set("linger.ms", random.oneOf(5, 200, 200))
                .set("retries", random.oneOf(0, 0, 1, Integer.MAX_VALUE))
                .then(new Round(new Burst(20, 10, "a")).ending(Ending.FLUSH))
                .then(new Round(new Burst(partitions * 350_000 / valueBytes, valueBytes, "a"))
                        .with(Requests.next(1, Api.PRODUCE).suffer(Effect.HOLD).lasting(700)));
    }
}
