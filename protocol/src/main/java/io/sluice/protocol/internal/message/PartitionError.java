package io.sluice.protocol.internal.message;

import io.sluice.protocol.internal.wire.ErrorCode;
import io.sluice.protocol.internal.wire.Struct;
import io.sluice.protocol.internal.wire.WireReader;
import io.sluice.protocol.internal.wire.WireWriter;

/** A partition's outcome, where the error code is all there is to say. */
public record PartitionError(int partitionIndex, ErrorCode errorCode) implements Struct {
    @Override
    public void writeTo(WireWriter out, short version) {
        out.int32(partitionIndex);
        out.errorCode(errorCode);
        out.taggedFields();
    }

    public static PartitionError readFrom(WireReader in, short version) {
        int partitionIndex = in.int32();
        ErrorCode errorCode = in.errorCode();
        in.skipTaggedFields();
        return new PartitionError(partitionIndex, errorCode);
    }
}
