package io.sluice.differential;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.Api;
import io.sluice.broker.KafkaError;
import io.sluice.differential.Finding.Kind;
import io.sluice.differential.ScheduledFault.Effect;
import io.sluice.differential.ScheduledFault.Requests;
import io.sluice.kafka.SluiceProducer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The comparison can fail: each test makes Sluice worse, mostly with a setting that Apache's producer does not get. */
class ComparisonTest {
    @BeforeAll
    static void warmUp() {
        PairedRun.warmUp();
    }

    @Test
    void noticesARecordThatOnlyApacheDelivered() {
        Story story = firstRequestSuffers(Effect.error(KafkaError.NOT_ENOUGH_REPLICAS));

        assertThat(findingsWith("retries", "0", story)).contains(Kind.NOT_DELIVERED);
    }

    @Test
    void noticesADuplicate() {
        Story story = firstRequestSuffers(Effect.LOST_ANSWER);

        assertThat(findingsWith("enable.idempotence", "false", story)).contains(Kind.DUPLICATED);
    }

    @Test
    void noticesAnAcknowledgedRecordThatIsNotInTheLog() {
        Story story = firstRequestSuffers(Effect.DISCONNECT);

        assertThat(findingsWith("acks", "0", story)).contains(Kind.UNTRUE_OUTCOME);
    }

    @Test
    void noticesARecordThatWentToAnotherCluster() {
        Story story = new Story(2)
                .given(ClusterChange.createTopic("a", 2))
                .then(new Round(new Burst(20, 10, "a"))
                        .with(ScheduledFault.foreignCluster(1).lasting(1500)));

        assertThat(findingsWith("metadata.cluster.check.enable", "false", story))
                .contains(Kind.WRONG_CLUSTER);
    }

    @Test
    void noticesAnotherPartition() {
        Story story = withTopicOf(6).then(new Round(new Burst(20, 10, "a")));

        assertThat(findingsWith("partitioner.ignore.keys", "true", story)).contains(Kind.OTHER_PARTITION);
    }

    @Test
    void noticesARequestForEachRecord() {
        Story story = withTopicOf(1).set("linger.ms", 100).then(new Round(new Burst(300, 10, "a")));

        assertThat(findingsWith("batch.size", "1", story)).contains(Kind.MORE_REQUESTS);
    }

    @Test
    void noticesASlowerProducer() {
        Story story = withTopicOf(1).then(new Round(new Burst(1, 10, "a")));

        assertThat(findingsWith("linger.ms", "3000", story)).contains(Kind.SLOWER);
    }

    @Test
    void noticesASendThatDoesNotWaitForItsTopicAndFailsOnlyLater() {
        Story story = withTopicOf(1)
                .set("max.block.ms", 1500)
                .set("retry.backoff.max.ms", 100)
                .set("reconnect.backoff.max.ms", 100)
                .set("request.timeout.ms", 500)
                .set("delivery.timeout.ms", 1000)
                .then(new Round(new Burst(1, 10, "a"))
                        .with(Requests.every(Api.METADATA).suffer(Effect.DISCONNECT)));

        PairedRun run = PairedRun.of(story, settings -> new SluiceProducer<>(settings) {
            @Override
            public Future<RecordMetadata> send(ProducerRecord<byte[], byte[]> record, @Nullable Callback callback) {
                return trySend(record, callback);
            }
        });

        assertThat(run.findings()).extracting(Finding::kind).contains(Kind.RETURNED_EARLY, Kind.FAILED_LATER);
    }

    private static Story withTopicOf(int partitions) {
        return new Story(1).given(ClusterChange.createTopic("a", partitions));
    }

    private static Story firstRequestSuffers(Effect effect) {
        return withTopicOf(1)
                .then(new Round(new Burst(3, 10, "a").oneByOne())
                        .with(Requests.next(1, Api.PRODUCE).suffer(effect)));
    }

    private static List<Kind> findingsWith(String name, String value, Story story) {
        PairedRun run = PairedRun.of(story, settings -> {
            Map<String, Object> worse = new HashMap<>(settings);
            worse.put(name, value);
            return new SluiceProducer<>(worse);
        });
        return run.findings().stream().map(Finding::kind).toList();
    }
}
