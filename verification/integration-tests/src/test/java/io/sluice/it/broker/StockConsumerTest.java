package io.sluice.it.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.realkafka.internal.Await;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
import org.apache.kafka.clients.admin.GroupListing;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.GroupState;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.FencedInstanceIdException;
import org.apache.kafka.common.errors.GroupNotEmptyException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Apache's consumer, alone and in groups. */
@ParameterizedClass
@EnumSource(Subject.class)
class StockConsumerTest {
    private final Admin admin;
    private final StockClients clients;
    private final String topic;
    private final String group = Subject.freshName("group");

    StockConsumerTest(Subject subject) {
        admin = subject.admin();
        clients = new StockClients(subject);
        topic = subject.topics().fresh("consumed", 4);
    }

    @ParameterizedTest
    @ValueSource(strings = {"RangeAssignor", "CooperativeStickyAssignor"})
    void membersSharePartitionsAndTakeOverAtTheCommittedOffsets(String assignor) {
        Map<String, Object> settings = Map.of(
                "group.id", group, "partition.assignment.strategy", "org.apache.kafka.clients.consumer." + assignor);
        clients.send(topic, 4, "a", "b", "c", "d");
        try (var second = clients.consumer(settings)) {
            try (var first = clients.consumer(settings)) {
                first.subscribe(List.of(topic));
                StockClients.poll(first, 4);
                first.commitSync();

                second.subscribe(List.of(topic));

                Await.until("each has two partitions", () -> holds(first, 2) & holds(second, 2));
                assertThat(first.assignment()).doesNotContainAnyElementsOf(second.assignment());
            }
            Await.until("the second has all", () -> holds(second, 4));
            clients.send(topic, 4, "e", "f", "g", "h");

            assertThat(StockClients.poll(second, 4))
                    .extracting(ConsumerRecord::value)
                    .containsExactlyInAnyOrder("e", "f", "g", "h");
        }
    }

    @Test
    void staticMemberReturnsWithoutARebalanceAndFencesItsPredecessor() {
        Map<String, Object> settings = Map.of("group.id", group, "group.instance.id", "pod-0");
        try (var old = clients.consumer(settings);
                var restarted = clients.consumer(settings)) {
            old.subscribe(List.of(topic));
            Await.until("the first has joined", () -> holds(old, 4));

            restarted.subscribe(List.of(topic));
            Await.until("the second has joined", () -> holds(restarted, 4));

            assertThat(restarted.groupMetadata().generationId())
                    .isEqualTo(old.groupMetadata().generationId());
            assertThatThrownBy(() -> old.poll(Await.LIMIT)).isInstanceOf(FencedInstanceIdException.class);
        }
    }

    @Test
    void adminSeesTheGroupAndDeletesItOnceEmpty() {
        TopicPartition partition = new TopicPartition(topic, 0);
        try (var consumer = clients.consumer(Map.of("group.id", group, "client.id", "reader"))) {
            consumer.subscribe(List.of(topic));
            Await.until("it has joined", () -> holds(consumer, 4));
            consumer.commitSync(Map.of(partition, new OffsetAndMetadata(7, "note")));

            ConsumerGroupDescription description = Await.result(
                            admin.describeConsumerGroups(List.of(group)).all())
                    .get(group);

            assertThat(description.groupState()).isEqualTo(GroupState.STABLE);
            assertThat(description.members()).singleElement().satisfies(member -> {
                assertThat(member.clientId()).isEqualTo("reader");
                assertThat(member.assignment().topicPartitions()).hasSize(4);
            });
            assertThat(Await.result(admin.listGroups().all()))
                    .extracting(GroupListing::groupId)
                    .contains(group);
            assertThat(offsets()).isEqualTo(Map.of(partition, new OffsetAndMetadata(7, "note")));
            assertThatThrownBy(() ->
                            admin.deleteConsumerGroups(List.of(group)).all().get())
                    .hasCauseInstanceOf(GroupNotEmptyException.class);
        }
        Await.result(admin.alterConsumerGroupOffsets(group, Map.of(partition, new OffsetAndMetadata(3)))
                .all());
        assertThat(offsets().get(partition).offset()).isEqualTo(3);
        Await.result(admin.deleteConsumerGroups(List.of(group)).all());
        assertThat(offsets()).isEmpty();
    }

    @Test
    void offsetsAreFoundByTime() {
        TopicPartition partition = new TopicPartition(topic, 0);
        long start = System.currentTimeMillis();
        try (var producer = clients.producer(Map.of("compression.type", "gzip"))) {
            for (long delta : List.of(10, 30, 20, 50, 40)) {
                producer.send(new ProducerRecord<>(topic, 0, start + delta, null, "v"));
            }
        }
        try (var consumer = clients.consumer(Map.of())) {
            assertThat(consumer.offsetsForTimes(Map.of(partition, start + 15))
                            .get(partition)
                            .offset())
                    .isEqualTo(1);
            assertThat(consumer.offsetsForTimes(Map.of(partition, start + 51)).get(partition))
                    .isNull();
            assertThat(consumer.endOffsets(List.of(partition))).containsEntry(partition, 5L);
        }
        assertThat(Await.result(admin.listOffsets(Map.of(partition, OffsetSpec.maxTimestamp()))
                                .all())
                        .get(partition)
                        .offset())
                .isEqualTo(3);
    }

    private Map<TopicPartition, OffsetAndMetadata> offsets() {
        return Await.result(admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata());
    }

    private static boolean holds(KafkaConsumer<String, String> consumer, int partitions) {
        assertThat(consumer.poll(Duration.ofMillis(10)))
                .as("records that were committed already")
                .isEmpty();
        return consumer.assignment().size() == partitions;
    }
}
