package io.sluice.producer.hazards;

import static io.sluice.broker.Api.PRODUCE;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.producer.ProducerProbe;
import io.sluice.producer.RoundRobinPartitioner;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A producer that has used many topics keeps little for those that it no longer uses. */
class IdleTopicsTest extends Story {
    /** confluent-kafka-go issue 715. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aTopicThatWasUsedOnceAndDeletedLeavesUnder500Bytes(boolean customPartitioner, @TempDir Path folder)
            throws Exception {
        for (int topic = 0; topic < ManyTopics.TOPICS; topic++) broker.createTopic("topic-" + topic, 1);
        broker.createTopic(ManyTopics.REQUESTS, 1);
        var deleting = inBackground(() -> deleteOnRequest(1, 0, ManyTopics.FIRST_ROUND)
                && deleteOnRequest(2, ManyTopics.FIRST_ROUND, ManyTopics.TOPICS));
        String[] arguments = {broker.bootstrapServers(), RoundRobinPartitioner.class.getName()};

        String bytes = ChildJvm.run(
                System.getProperty("java.home"),
                folder,
                List.of("-XX:MarkSweepDeadRatio=0", "-Dorg.slf4j.simpleLogger.defaultLogLevel=error"),
                ManyTopics.class,
                Arrays.copyOf(arguments, customPartitioner ? 2 : 1));

        deleting.join();
        System.out.println(bytes + " B for each idle topic");
        assertThat(Integer.parseInt(bytes)).isBetween(1, 500);
    }

    @Test
    void itsSequenceGoesOnWhenItIsUsedAgain() {
        startAndWriteFirst("metadata.max.idle.ms=5000");
        skip(Duration.ofSeconds(6));
        skip(Duration.ofSeconds(6));
        assertThat(ProducerProbe.engineOf(producer).partitions().find(ORDERS, 0))
                .isNull();
        broker.onNext(PRODUCE).appendThenDisconnect();

        assertThat(send("a").join().offset()).isOne();

        assertThat(log()).containsExactly("first", "a");
        assertThat(ProducerProbe.nextSequence(producer, ORDERS)).isEqualTo(2);
    }

    private boolean deleteOnRequest(int request, int first, int end) {
        broker.awaitRecords(ManyTopics.REQUESTS, request, Duration.ofSeconds(100));
        for (int topic = first; topic < end; topic++) broker.deleteTopic("topic-" + topic);
        broker.createTopic("deleted-" + end, 1);
        return true;
    }
}
