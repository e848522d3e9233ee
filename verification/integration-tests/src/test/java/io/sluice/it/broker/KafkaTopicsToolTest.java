package io.sluice.it.broker;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.MiniBroker;
import io.sluice.realkafka.internal.KafkaTools;
import java.io.IOException;
import org.junit.jupiter.api.Test;

/** Apache's {@code kafka-topics} against the mini-broker. */
class KafkaTopicsToolTest {
    @Test
    void createsGrowsDescribesAndDeletes() throws Exception {
        try (MiniBroker broker = MiniBroker.builder().nodes(3).start()) {
            kafkaTopics(
                    broker, "--create --topic orders --partitions 2 --replication-factor 2 --config retention.ms=1000");
            kafkaTopics(broker, "--alter --topic orders --partitions 3");

            assertThat(kafkaTopics(broker, "--describe"))
                    .contains(
                            "PartitionCount: 3",
                            "ReplicationFactor: 2",
                            "retention.ms=1000",
                            "Partition: 2\tLeader: 2\tReplicas: 2,0");

            kafkaTopics(broker, "--delete --topic orders");
            assertThat(broker.topics()).isEmpty();
        }
    }

    private static String kafkaTopics(MiniBroker broker, String arguments) throws IOException, InterruptedException {
        String[] all = ("--bootstrap-server " + broker.bootstrapServers() + " " + arguments).split(" ");
        return String.join("\n", Command.run(KafkaTools.command("TopicCommand", all), ""));
    }
}
