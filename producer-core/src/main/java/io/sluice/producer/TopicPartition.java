package io.sluice.producer;

import java.io.Serializable;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Names one partition of a topic.
 *
 * @param topic the topic's name
 * @param partition the partition's number, from 0
 */
public record TopicPartition(String topic, int partition) implements Serializable {
    // Written out because the generated methods are linked at first use, which slows a new JVM's first send.
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof TopicPartition that && partition == that.partition && Objects.equals(topic, that.topic);
    }

    @Override
    public int hashCode() {
        return 31 * Objects.hashCode(topic) + partition;
    }

    @Override
    public String toString() {
        return topic + "-" + partition;
    }
}
