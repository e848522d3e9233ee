package io.sluice.protocol.internal.message;

import io.sluice.protocol.internal.wire.Struct;
import io.sluice.protocol.internal.wire.WireReader;
import io.sluice.protocol.internal.wire.WireWriter;
import java.util.List;

/** Some partitions of a topic, by number. */
public record TopicPartitions(String name, List<Integer> partitions) implements Struct {
    @Override
    public void writeTo(WireWriter out, short version) {
        out.string(name);
        out.int32Array(partitions);
        out.taggedFields();
    }

    public static TopicPartitions readFrom(WireReader in, short version) {
        String name = in.string();
        List<Integer> partitions = in.int32Array();
        in.skipTaggedFields();
        return new TopicPartitions(name, partitions);
    }
}
