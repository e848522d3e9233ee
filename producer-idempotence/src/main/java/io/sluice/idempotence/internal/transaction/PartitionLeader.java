package io.sluice.idempotence.internal.transaction;

import io.sluice.protocol.internal.message.MetadataRequest;
import io.sluice.protocol.internal.message.MetadataResponse;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.util.List;

/** The leader of a partition that is to be read. Looking for it never creates the topic. */
record PartitionLeader(String topic, int partition) implements Recipient<MetadataResponse> {
    private static final short FIRST_VERSION_WITHOUT_AUTO_CREATION = 4;

    @Override
    public MetadataRequest lookup() {
        return MetadataRequest.forTopics(List.of(topic), false);
    }

    @Override
    public short minLookupVersion() {
        return FIRST_VERSION_WITHOUT_AUTO_CREATION;
    }

    @Override
    public Location locationIn(MetadataResponse response) {
        if (response.topics().isEmpty()) {
            return Location.unknown(ErrorCode.LEADER_NOT_AVAILABLE);
        }
        MetadataResponse.Topic described = response.topics().get(0);
        if (described.errorCode() != ErrorCode.NONE) {
            return Location.unknown(described.errorCode());
        }
        return described.partitions().stream()
                .filter(each -> each.partitionIndex() == partition)
                .findAny()
                .map(found -> locate(found.leaderId(), response))
                .orElse(Location.unknown(ErrorCode.UNKNOWN_TOPIC_OR_PARTITION));
    }

    private static Location locate(int nodeId, MetadataResponse response) {
        return response.brokers().stream()
                .filter(broker -> broker.nodeId() == nodeId)
                .findAny()
                .map(broker -> new Location(ErrorCode.NONE, nodeId, broker.host(), broker.port()))
                .orElse(Location.unknown(ErrorCode.LEADER_NOT_AVAILABLE));
    }

    @Override
    public String toString() {
        return "the leader of " + topic + "-" + partition;
    }
}
