package io.sluice.broker.internal.core;

import static io.sluice.protocol.internal.wire.ErrorCode.UNKNOWN_TOPIC_OR_PARTITION;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.internal.cluster.Partition;
import io.sluice.broker.internal.log.IncomingBatch;
import io.sluice.protocol.internal.record.RecordBatch;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class CleanupTest {
    @Test
    void retentionByTimeDropsOldBatchesAndNeverReusesOffsets() {
        Stage stage = new Stage(3, Map.of("retention.ms", "1000"));
        stage.produce(1, "a");
        stage.pass(Duration.ofMillis(600));
        stage.produce(1, "b");

        stage.pass(Duration.ofMillis(400));
        assertThat(stage.stored()).containsExactly("1:b");
        stage.pass(Duration.ofMillis(600));
        assertThat(stage.core.cluster().memory().usedBytes()).isZero();

        stage.produce(1, "c");
        assertThat(stage.stored()).containsExactly("2:c");
    }

    @Test
    void retentionBySizeKeepsAtLeastThatMuch() {
        Stage stage = new Stage(1, Map.of("retention.bytes", "100")); // each batch takes 69

        List.of("a", "b", "c", "d").forEach(value -> stage.produce(1, value));

        assertThat(stage.stored()).containsExactly("2:c", "3:d");
    }

    @Test
    void followerThatMissedDeletedRecordsStartsAfterThem() {
        Stage stage = new Stage(2, Map.of("retention.bytes", "1"));
        stage.core.node(1).stop();
        List.of("a", "b", "c").forEach(value -> stage.produce(1, value));

        stage.core.node(1).start();
        stage.core.node(0).stop();

        assertThat(stage.committed()).containsExactly("2:c");
        assertThat(stage.partition.log().startOffset()).isEqualTo(2);
    }

    @Test
    void compactionKeepsEachKeysLastRecordAndDropsTombstonesLater() {
        Stage stage =
                new Stage(2, Map.of("cleanup.policy", "compact", "segment.ms", "100", "delete.retention.ms", "5000"));
        stage.produce(1, "x=1", "y=1", "z=1");
        stage.produce(1, "x=2");
        stage.produce(1, "z=");

        stage.pass(Duration.ofMillis(100));
        assertThat(stage.stored()).containsExactly("1:1", "3:2", "4:null");

        stage.produce(1, "x=3");
        stage.pass(Duration.ofMillis(100));
        assertThat(stage.stored()).containsExactly("1:1", "4:null", "5:3");

        stage.pass(Duration.ofSeconds(5));
        stage.core.node(0).stop();
        assertThat(stage.stored()).containsExactly("1:1", "5:3");
    }

    @Test
    void compactionWithMoreKeysThanItCanRememberGivesTheSameLog() {
        Map<String, String> settings = Map.of("cleanup.policy", "compact", "delete.retention.ms", "0");
        Stage roomy = new Stage(2, settings);
        Stage tight = new Stage(options -> options.maxStoredBytes = 20_000, settings); // about 75 keys a pass
        Random random = new Random(1);
        for (int batch = 0; batch < 5; batch++) {
            String[] records = random.ints(150, 0, 300)
                    .mapToObj(key -> key + (random.nextInt(4) == 0 ? "=" : "=v"))
                    .toArray(String[]::new);
            List.of(roomy, tight).forEach(stage -> stage.produce(1, records));
        }

        List.of(roomy, tight).forEach(stage -> stage.partition.compact());

        assertThat(tight.stored()).hasSizeBetween(150, 300).isEqualTo(roomy.stored());
    }

    @Test
    void compactionSparesYoungRecords() {
        Stage stage =
                new Stage(1, Map.of("cleanup.policy", "compact", "segment.ms", "1", "min.compaction.lag.ms", "1000"));
        stage.produce(1, "x=1", "x=2");

        stage.pass(Duration.ofMillis(999));
        assertThat(stage.stored()).hasSize(2);
        stage.pass(Duration.ofMillis(1));

        assertThat(stage.stored()).containsExactly("1:2");
    }

    @Test
    void memoryCapDropsTheOldestDataOfAnyTopic() {
        Stage stage = new Stage(
                options -> {
                    options.nodes = 3;
                    options.maxStoredBytes = 100_000;
                },
                Map.of());
        Partition older =
                stage.core.cluster().topics().create("older", 1, 3, Map.of()).partition(0);
        older.append(new IncomingBatch(
                RecordBatch.readFrom(Stage.batch(-1, -1, -1, false, "old")), IncomingBatch.Kind.PLAIN, false));
        stage.core.node(2).stop();

        for (int i = 0; i < 100; i++) {
            stage.produce(1, "x".repeat(5000));
            assertThat(stage.core.cluster().memory().usedBytes()).isLessThanOrEqualTo(100_000);
        }

        assertThat(older.log().startOffset()).isEqualTo(1);
        assertThat(stage.stored()).hasSizeBetween(16, 19).last().asString().startsWith("99:");
    }

    @Test
    void deletingATopicFreesItAndFailsItsWaitingWrites() {
        Stage stage = new Stage(2, Map.of());
        stage.core.node(1).freeze();
        var waiting = stage.produce(-1, "a");

        stage.core.cluster().topics().delete(stage.partition.topic());
        stage.pass(Duration.ZERO);

        assertThat(Stage.errorOf(waiting)).isEqualTo(UNKNOWN_TOPIC_OR_PARTITION);
        assertThat(stage.core.cluster().memory().usedBytes()).isZero();
        assertThat(stage.core.nextDeadlineNanos()).isEqualTo(Long.MAX_VALUE);
    }
}
