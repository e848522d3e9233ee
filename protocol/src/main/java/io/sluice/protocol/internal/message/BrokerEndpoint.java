package io.sluice.protocol.internal.message;

import io.sluice.protocol.internal.wire.Struct;
import io.sluice.protocol.internal.wire.WireReader;
import io.sluice.protocol.internal.wire.WireWriter;
import org.jspecify.annotations.Nullable;

/** A broker's advertised address, as Metadata and Produce responses give it. Only Metadata 0 lacks the rack. */
public record BrokerEndpoint(
        int nodeId, String host, int port, @Nullable String rack) implements Struct {
    @Override
    public void writeTo(WireWriter out, short version) {
        out.int32(nodeId);
        out.string(host);
        out.int32(port);
        if (version >= 1) out.nullableString(rack);
        out.taggedFields();
    }

    static BrokerEndpoint readFrom(WireReader in, short version) {
        int nodeId = in.int32();
        String host = in.string();
        int port = in.int32();
        String rack = version >= 1 ? in.nullableString() : null;
        in.skipTaggedFields();
        return new BrokerEndpoint(nodeId, host, port, rack);
    }
}
