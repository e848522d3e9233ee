package io.sluice.frameworks;

import static io.sluice.frameworks.Program.AGENT;
import static io.sluice.frameworks.WatchedKafka.APACHE;
import static io.sluice.frameworks.WatchedKafka.SLUICE;
import static io.sluice.frameworks.WatchedKafka.assertWriter;
import static io.sluice.frameworks.WatchedKafka.committedValues;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** Flink's sink with the agent alone. One JVM for each connector runs all its jobs: see {@code Stories} in {@code apps}. */
class FlinkTest {
    private static final int RECORDS = 5000;
    private static final String SINK = "io.sluice.apps.flink.Stories";
    private static final List<String> STORIES =
            List.of("no-guarantee", "at-least-once", "restart", "apache-then-sluice", "sluice-then-apache");

    @TempDir
    Path checkpoints;

    @TestFactory
    Stream<DynamicTest> connector34() throws Exception {
        return run("flink-3", SINK);
    }

    @TestFactory
    Stream<DynamicTest> connector40() throws Exception {
        return run("flink-4", SINK, "restart-pooling");
    }

    @TestFactory
    Stream<DynamicTest> connector50() throws Exception {
        return run("flink-5", SINK, "restart-pooling");
    }

    @TestFactory
    Stream<DynamicTest> shadedSqlConnector() throws Exception {
        return run("flink-sql", "io.sluice.apps.flinksql.SqlStories");
    }

    private Stream<DynamicTest> run(String app, String main, String... moreStories) throws Exception {
        Map<String, String> topics = new LinkedHashMap<>();
        Stream.concat(STORIES.stream(), Stream.of(moreStories))
                .forEach(story -> topics.put(story, WatchedKafka.newTopic(app + "-" + story)));
        List<String> arguments = new ArrayList<>(List.of(AGENT, "-cp", Program.classPathOf(app), main));
        arguments.addAll(List.of(WatchedKafka.address(), checkpoints.toString(), String.valueOf(RECORDS)));
        topics.forEach((story, topic) -> arguments.addAll(List.of(story, topic)));

        String output = Program.java(app, arguments).finish();

        return topics.keySet().stream().map(story -> dynamicTest(story, () -> check(story, topics.get(story), output)));
    }

    private static void check(String story, String topic, String output) throws Exception {
        List<String> eachOnce =
                IntStream.range(0, RECORDS).mapToObj(String::valueOf).toList();
        assertThat(committedValues(topic)).isEqualTo(eachOnce);

        if (story.contains("apache")) assertWriter(topic, APACHE, SLUICE);
        else assertWriter(topic, SLUICE);
        if (story.contains("restart") || story.contains("apache")) {
            assertThat(output.lines()).containsOnlyOnce("failing between a checkpoint and its commit to " + topic);
        }
    }
}
