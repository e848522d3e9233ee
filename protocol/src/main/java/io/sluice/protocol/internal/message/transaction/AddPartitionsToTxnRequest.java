package io.sluice.protocol.internal.message.transaction;

import io.sluice.protocol.internal.message.Request;
import io.sluice.protocol.internal.message.TopicPartitions;
import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.WireReader;
import io.sluice.protocol.internal.wire.WireWriter;
import java.util.List;

/** Adds partitions to the open transaction. Later versions are for brokers only. */
public record AddPartitionsToTxnRequest(
        String transactionalId, long producerId, short producerEpoch, List<TopicPartitions> topics)
        implements Request<AddPartitionsToTxnResponse> {
    @Override
    public void writeTo(WireWriter out, short version) {
        out.string(transactionalId);
        out.int64(producerId);
        out.int16(producerEpoch);
        out.array(topics, version);
        out.taggedFields();
    }

    public static AddPartitionsToTxnRequest readFrom(WireReader in, short version) {
        String transactionalId = in.string();
        long producerId = in.int64();
        short producerEpoch = in.int16();
        List<TopicPartitions> topics = in.array(TopicPartitions::readFrom, version);
        in.skipTaggedFields();
        return new AddPartitionsToTxnRequest(transactionalId, producerId, producerEpoch, topics);
    }

    @Override
    public ApiKey apiKey() {
        return ApiKey.ADD_PARTITIONS_TO_TXN;
    }

    @Override
    public AddPartitionsToTxnResponse readResponse(WireReader in, short version) {
        return AddPartitionsToTxnResponse.readFrom(in, version);
    }
}
