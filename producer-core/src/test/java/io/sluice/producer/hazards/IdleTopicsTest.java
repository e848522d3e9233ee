package io.sluice.producer.hazards;

import static io.sluice.broker.Api.PRODUCE;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.producer.ProducerProbe;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A producer that has used many topics keeps little for those that it no longer uses. */
class IdleTopicsTest extends Story {
    /** confluent-kafka-go issue 715. */
    @Test
    void anIdleTopicKeepsUnder500Bytes(@TempDir Path folder) throws Exception {
        for (int topic = 0; topic < ManyTopics.TOPICS; topic++) broker.createTopic("topic-" + topic, 1);

        String bytes = ChildJvm.run(
                System.getProperty("java.home"),
                folder,
                List.of("-XX:MarkSweepDeadRatio=0"),
                ManyTopics.class,
                broker.bootstrapServers());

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
}
