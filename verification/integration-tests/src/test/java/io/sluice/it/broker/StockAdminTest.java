package io.sluice.it.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.realkafka.internal.Await;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.AlterConfigOp.OpType;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.InvalidPartitionsException;
import org.apache.kafka.common.errors.InvalidReplicaAssignmentException;
import org.apache.kafka.common.errors.InvalidReplicationFactorException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.OffsetOutOfRangeException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Apache's admin client. Real Kafka shows a change a moment after it has accepted it, so the tests wait to see it. */
@ParameterizedClass
@EnumSource(Subject.class)
class StockAdminTest {
    private final Subject subject;
    private final Admin admin;
    private final String topic;

    StockAdminTest(Subject subject) {
        this.subject = subject;
        admin = subject.admin();
        topic = subject.topics().fresh("administered", 2, Map.of("retention.ms", "600000"));
    }

    @Test
    void topicIsListedDescribedGrownAndDeleted() {
        assertThat(Await.result(admin.listTopics().names())).contains(topic);
        assertThat(describe().partitions())
                .hasSize(2)
                .allSatisfy(partition -> assertThat(partition.isr()).containsExactly(partition.leader()));
        assertThat(Await.result(admin.describeCluster().nodes())).hasSize(1);

        Await.result(admin.createPartitions(Map.of(topic, NewPartitions.increaseTo(5)))
                .all());
        Await.until("it has grown", () -> describe().partitions().size() == 5);
        assertFails(
                admin.createPartitions(Map.of(topic, NewPartitions.increaseTo(3)))
                        .all(),
                InvalidPartitionsException.class);

        subject.topics().delete(List.of(topic));
        assertFails(admin.describeTopics(List.of(topic)).allTopicNames(), UnknownTopicOrPartitionException.class);
        assertFails(admin.deleteTopics(List.of(topic)).all(), UnknownTopicOrPartitionException.class);
    }

    @Test
    void impossibleTopicsAreRefusedForTheRightReason() {
        assertNotCreated(new NewTopic(topic, 1, (short) 1), TopicExistsException.class);
        assertNotCreated(new NewTopic("a b", 1, (short) 1), InvalidTopicException.class);
        assertNotCreated(new NewTopic("refused", 0, (short) 1), InvalidPartitionsException.class);
        assertNotCreated(new NewTopic("refused", 1, (short) 2), InvalidReplicationFactorException.class);
        assertNotCreated(new NewTopic("refused", Map.of(0, List.of(9))), InvalidReplicaAssignmentException.class);
        assertNotCreated(
                new NewTopic("refused", 1, (short) 1).configs(Map.of("retension.ms", "1")),
                InvalidConfigurationException.class);
        assertNotCreated(
                new NewTopic("refused", 1, (short) 1).configs(Map.of("retention.ms", "soon")),
                InvalidConfigurationException.class);

        Await.result(admin.createTopics(
                        List.of(new NewTopic("refused", 1, (short) 1)), new CreateTopicsOptions().validateOnly(true))
                .all());
        assertThat(Await.result(admin.listTopics().names())).doesNotContain("refused");
    }

    @Test
    void settingsAreReadAndChanged() {
        assertThat(setting("retention.ms").value()).isEqualTo("600000");
        assertThat(setting("retention.ms").source()).isEqualTo(ConfigEntry.ConfigSource.DYNAMIC_TOPIC_CONFIG);
        assertThat(setting("max.message.bytes").value()).isEqualTo("1048588");
        assertThat(setting("max.message.bytes").type()).isEqualTo(ConfigEntry.ConfigType.INT);

        Await.result(admin.incrementalAlterConfigs(Map.of(
                        new ConfigResource(ConfigResource.Type.TOPIC, topic),
                        List.of(
                                new AlterConfigOp(new ConfigEntry("max.message.bytes", "500"), OpType.SET),
                                new AlterConfigOp(new ConfigEntry("cleanup.policy", "compact"), OpType.APPEND),
                                new AlterConfigOp(new ConfigEntry("retention.ms", null), OpType.DELETE))))
                .all());

        Await.until(
                "the change shows",
                () -> setting("max.message.bytes").value().equals("500")
                        && setting("retention.ms").isDefault());
        assertThat(setting("cleanup.policy").value()).isEqualTo("delete,compact");
    }

    @Test
    void recordsAreDeletedWithoutTheirOffsetsBeingReused() {
        TopicPartition partition = new TopicPartition(topic, 0);
        StockClients clients = new StockClients(subject);
        clients.send(topic, 1, "a", "b", "c");

        Await.result(admin.deleteRecords(Map.of(partition, RecordsToDelete.beforeOffset(2)))
                .all());
        clients.send(topic, 1, "d");

        assertThat(subject.topics().read(topic))
                .extracting(ConsumerRecord::offset)
                .containsExactly(2L, 3L);
        assertFails(
                admin.deleteRecords(Map.of(partition, RecordsToDelete.beforeOffset(9)))
                        .all(),
                OffsetOutOfRangeException.class);
    }

    private TopicDescription describe() {
        return Await.result(admin.describeTopics(List.of(topic)).allTopicNames())
                .get(topic);
    }

    private ConfigEntry setting(String key) {
        ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
        return Await.result(admin.describeConfigs(List.of(resource)).all())
                .get(resource)
                .get(key);
    }

    private void assertNotCreated(NewTopic wanted, Class<? extends Exception> reason) {
        assertFails(admin.createTopics(List.of(wanted)).all(), reason);
    }

    private static void assertFails(Future<?> call, Class<? extends Exception> reason) {
        assertThatThrownBy(call::get).hasCauseInstanceOf(reason);
    }
}
