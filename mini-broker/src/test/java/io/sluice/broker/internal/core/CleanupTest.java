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
        SteppedCluster cluster = new SteppedCluster(3, Map.of("retention.ms", "1000"));
        cluster.produce(1, "a");
        cluster.pass(Duration.ofMillis(600));
        cluster.produce(1, "b");

        cluster.pass(Duration.ofMillis(400));
        assertThat(cluster.stored()).containsExactly("1:b");
        cluster.pass(Duration.ofMillis(600));
        assertThat(cluster.core.cluster().memory().usedBytes()).isZero();

        cluster.produce(1, "c");
        assertThat(cluster.stored()).containsExactly("2:c");
    }

    @Test
    void retentionBySizeKeepsAtLeastThatMuch() {
        SteppedCluster cluster = new SteppedCluster(1, Map.of("retention.bytes", "100")); // each batch takes 69

        List.of("a", "b", "c", "d").forEach(value -> cluster.produce(1, value));

        assertThat(cluster.stored()).containsExactly("2:c", "3:d");
    }

    @Test
    void followerThatMissedDeletedRecordsStartsAfterThem() {
        SteppedCluster cluster = new SteppedCluster(2, Map.of("retention.bytes", "1"));
        cluster.core.node(1).stop();
        List.of("a", "b", "c").forEach(value -> cluster.produce(1, value));

        cluster.core.node(1).start();
        cluster.core.node(0).stop();

        assertThat(cluster.committed()).containsExactly("2:c");
        assertThat(cluster.partition.log().startOffset()).isEqualTo(2);
    }

    @Test
    void compactionKeepsEachKeysLastRecordAndDropsTombstonesLater() {
        SteppedCluster cluster = new SteppedCluster(
                2, Map.of("cleanup.policy", "compact", "segment.ms", "100", "delete.retention.ms", "5000"));
        cluster.produce(1, "x=1", "y=1", "z=1");
        cluster.produce(1, "x=2");
        cluster.produce(1, "z=");

        cluster.pass(Duration.ofMillis(100));
        assertThat(cluster.stored()).containsExactly("1:1", "3:2", "4:null");

        cluster.produce(1, "x=3");
        cluster.pass(Duration.ofMillis(100));
        assertThat(cluster.stored()).containsExactly("1:1", "4:null", "5:3");

        cluster.pass(Duration.ofSeconds(5));
        cluster.core.node(0).stop();
        assertThat(cluster.stored()).containsExactly("1:1", "5:3");
    }

    @Test
    void compactionWithMoreKeysThanItCanRememberGivesTheSameLog() {
        Map<String, String> settings = Map.of("cleanup.policy", "compact", "delete.retention.ms", "0");
        SteppedCluster roomy = new SteppedCluster(2, settings);
        SteppedCluster tight =
                new SteppedCluster(options -> options.maxStoredBytes = 20_000, settings); // about 75 keys a pass
        Random random = new Random(1);
        for (int batch = 0; batch < 5; batch++) {
            String[] records = random.ints(150, 0, 300)
                    .mapToObj(key -> key + (random.nextInt(4) == 0 ? "=" : "=v"))
                    .toArray(String[]::new);
            List.of(roomy, tight).forEach(cluster -> cluster.produce(1, records));
        }

        List.of(roomy, tight).forEach(cluster -> cluster.partition.compact());

        assertThat(tight.stored()).hasSizeBetween(150, 300).isEqualTo(roomy.stored());
    }

    @Test
    void compactionSparesYoungRecords() {
        SteppedCluster cluster = new SteppedCluster(
                1, Map.of("cleanup.policy", "compact", "segment.ms", "1", "min.compaction.lag.ms", "1000"));
        cluster.produce(1, "x=1", "x=2");

        cluster.pass(Duration.ofMillis(999));
        assertThat(cluster.stored()).hasSize(2);
        cluster.pass(Duration.ofMillis(1));

        assertThat(cluster.stored()).containsExactly("1:2");
    }

    @Test
    void memoryCapDropsTheOldestDataOfAnyTopic() {
        SteppedCluster cluster = new SteppedCluster(
                options -> {
                    options.nodes = 3;
                    options.maxStoredBytes = 100_000;
                },
                Map.of());
        Partition older =
                cluster.core.cluster().topics().create("older", 1, 3, Map.of()).partition(0);
        older.append(new IncomingBatch(
                RecordBatch.readFrom(SteppedCluster.batch(-1, -1, -1, false, "old")), IncomingBatch.Kind.PLAIN, false));
        cluster.core.node(2).stop();

        for (int i = 0; i < 100; i++) {
            cluster.produce(1, "x".repeat(5000));
            assertThat(cluster.core.cluster().memory().usedBytes()).isLessThanOrEqualTo(100_000);
        }

        assertThat(older.log().startOffset()).isEqualTo(1);
        assertThat(cluster.stored()).hasSizeBetween(16, 19).last().asString().startsWith("99:");
    }

    @Test
    void deletingATopicFreesItAndFailsItsWaitingWrites() {
        SteppedCluster cluster = new SteppedCluster(2, Map.of());
        cluster.core.node(1).freeze();
        var waiting = cluster.produce(-1, "a");

        cluster.core.cluster().topics().delete(cluster.partition.topic());
        cluster.pass(Duration.ZERO);

        assertThat(SteppedCluster.errorOf(waiting)).isEqualTo(UNKNOWN_TOPIC_OR_PARTITION);
        assertThat(cluster.core.cluster().memory().usedBytes()).isZero();
        assertThat(cluster.core.nextDeadlineNanos()).isEqualTo(Long.MAX_VALUE);
    }
}
