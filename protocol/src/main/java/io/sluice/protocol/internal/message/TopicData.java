package io.sluice.protocol.internal.message;

import io.sluice.protocol.internal.wire.Struct;
import io.sluice.protocol.internal.wire.WireReader;
import io.sluice.protocol.internal.wire.WireWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;

/** A topic's name with an entry for each of some partitions: the shape in which most messages group their fields. */
public record TopicData<P extends Struct>(String name, List<P> partitions) implements Struct {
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

    /** Answers each partition, given its topic's name, and keeps the grouping and the order. */
    public static <P extends Struct, A extends Struct> List<TopicData<A>> mapAll(
            List<TopicData<P>> topics, BiFunction<String, P, A> answer) {
        List<TopicData<A>> answered = new ArrayList<>(topics.size());
        for (TopicData<P> topic : topics) {
            List<A> answers = new ArrayList<>(topic.partitions.size());
            for (P partition : topic.partitions) {
                answers.add(answer.apply(topic.name, partition));
            }
            answered.add(new TopicData<>(topic.name, answers));
        }
        return answered;
    }
}
