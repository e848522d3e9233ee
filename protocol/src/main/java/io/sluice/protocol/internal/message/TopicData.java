package io.sluice.protocol.internal.message;

import io.sluice.protocol.internal.wire.Struct;
import io.sluice.protocol.internal.wire.WireReader;
import io.sluice.protocol.internal.wire.WireWriter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.BiFunction;

/**
 * A topic with an entry for each of some partitions: the shape in which most messages group their fields. A message carries
 * either the name or, in the newest versions of some, the id (KIP-516). The other is then read as empty or all zeros.
 */
public record TopicData<P extends Struct>(String name, UUID topicId, List<P> partitions) implements Struct {
    public TopicData(String name, List<P> partitions) {
        this(name, MetadataResponse.NO_TOPIC_ID, partitions);
    }

    public boolean hasId() {
        return !topicId.equals(MetadataResponse.NO_TOPIC_ID);
    }

    @Override
    public void writeTo(WireWriter out, short version) {
        out.string(name);
        out.array(partitions, version);
        out.taggedFields();
    }

    public static <P extends Struct> List<TopicData<P>> readAll(
            WireReader in, Struct.Reader<P> partition, short version) {
        return in.array((topic, unused) -> readFrom(topic, partition, version), version);
    }

    private static <P extends Struct> TopicData<P> readFrom(WireReader in, Struct.Reader<P> partition, short version) {
        String name = in.string();
        List<P> partitions = in.array(partition, version);
        in.skipTaggedFields();
        return new TopicData<>(name, partitions);
    }

    public static <P extends Struct> void writeAll(
            WireWriter out, List<TopicData<P>> topics, boolean byId, short version) {
        if (!byId) {
            out.array(topics, version);
            return;
        }
        List<Struct> identified = new ArrayList<>(topics.size());
        for (TopicData<P> topic : topics) identified.add(new ById(topic));
        out.array(identified, version);
    }

    public static <P extends Struct> List<TopicData<P>> readAll(
            WireReader in, Struct.Reader<P> partition, boolean byId, short version) {
        if (!byId) return readAll(in, partition, version);
        return in.array((topic, unused) -> readById(topic, partition, version), version);
    }

    private static <P extends Struct> TopicData<P> readById(WireReader in, Struct.Reader<P> partition, short version) {
        TopicData<P> topic = new TopicData<>("", in.uuid(), in.array(partition, version));
        in.skipTaggedFields();
        return topic;
    }

    public static <P extends Struct> boolean allHaveIds(List<TopicData<P>> topics) {
        for (TopicData<P> topic : topics) {
            if (!topic.hasId()) return false;
        }
        return true;
    }

    /** Gives the topics of a response, which has only ids, the names that they had in the request. */
    public static <A extends Struct, P extends Struct> List<TopicData<A>> namedAsIn(
            List<TopicData<P>> asked, List<TopicData<A>> answered) {
        Map<UUID, String> names = new HashMap<>();
        for (TopicData<P> topic : asked) names.put(topic.topicId, topic.name);
        List<TopicData<A>> named = new ArrayList<>(answered.size());
        for (TopicData<A> topic : answered) {
            named.add(new TopicData<>(names.getOrDefault(topic.topicId, ""), topic.topicId, topic.partitions));
        }
        return named;
    }

    /** Answers each partition, given its topic's name, and keeps the grouping and the order. */
    public static <P extends Struct, A extends Struct> List<TopicData<A>> mapAll(
            List<TopicData<P>> topics, BiFunction<String, P, A> answer) {
        List<TopicData<A>> answered = new ArrayList<>(topics.size());
        for (TopicData<P> topic : topics) {
            List<A> answers = new ArrayList<>(topic.partitions.size());
            for (P partition : topic.partitions) {
                answers.add(answer.apply(topic.name, partition));
            }
            answered.add(new TopicData<>(topic.name, topic.topicId, answers));
        }
        return answered;
    }

    private record ById(TopicData<?> topic) implements Struct {
        @Override
        public void writeTo(WireWriter out, short version) {
            out.uuid(topic.topicId).array(topic.partitions, version).taggedFields();
        }
    }
}
