package io.sluice.broker.internal.message.dispatch;

import io.sluice.broker.internal.message.admin.CreatePartitionsRequest;
import io.sluice.broker.internal.message.admin.CreateTopicsRequest;
import io.sluice.broker.internal.message.admin.DeleteRecordsRequest;
import io.sluice.broker.internal.message.admin.DeleteTopicsRequest;
import io.sluice.broker.internal.message.admin.DescribeConfigsRequest;
import io.sluice.broker.internal.message.admin.IncrementalAlterConfigsRequest;
import io.sluice.broker.internal.message.fetch.ListOffsetsRequest;
import io.sluice.broker.internal.message.fetch.OffsetForLeaderEpochRequest;
import io.sluice.broker.internal.message.group.DeleteGroupsRequest;
import io.sluice.broker.internal.message.group.DescribeGroupsRequest;
import io.sluice.broker.internal.message.group.HeartbeatRequest;
import io.sluice.broker.internal.message.group.JoinGroupRequest;
import io.sluice.broker.internal.message.group.LeaveGroupRequest;
import io.sluice.broker.internal.message.group.ListGroupsRequest;
import io.sluice.broker.internal.message.group.OffsetCommitRequest;
import io.sluice.broker.internal.message.group.OffsetFetchRequest;
import io.sluice.broker.internal.message.group.SyncGroupRequest;
import io.sluice.protocol.internal.message.ApiVersionsRequest;
import io.sluice.protocol.internal.message.FetchRequest;
import io.sluice.protocol.internal.message.Frames;
import io.sluice.protocol.internal.message.GetTelemetrySubscriptionsRequest;
import io.sluice.protocol.internal.message.InitProducerIdRequest;
import io.sluice.protocol.internal.message.MetadataRequest;
import io.sluice.protocol.internal.message.ProduceRequest;
import io.sluice.protocol.internal.message.PushTelemetryRequest;
import io.sluice.protocol.internal.message.Request;
import io.sluice.protocol.internal.message.RequestHeader;
import io.sluice.protocol.internal.message.SaslAuthenticateRequest;
import io.sluice.protocol.internal.message.SaslHandshakeRequest;
import io.sluice.protocol.internal.message.transaction.AddOffsetsToTxnRequest;
import io.sluice.protocol.internal.message.transaction.AddPartitionsToTxnRequest;
import io.sluice.protocol.internal.message.transaction.EndTxnRequest;
import io.sluice.protocol.internal.message.transaction.FindCoordinatorRequest;
import io.sluice.protocol.internal.message.transaction.TxnOffsetCommitRequest;
import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.Struct;
import java.nio.ByteBuffer;

/** Reads a request of any API. A client never needs this, and so never loads the messages that it does not send. */
public final class Requests {
    private Requests() {}

    /** Reads the body that follows a header. */
    public static Request<?> read(RequestHeader header, ByteBuffer frame) {
        return Frames.readRequest(header, frame, readerOf(header.apiKey()));
    }

    private static Struct.Reader<Request<?>> readerOf(ApiKey api) {
        return switch (api) {
            case PRODUCE -> ProduceRequest::readFrom;
            case FETCH -> FetchRequest::readFrom;
            case LIST_OFFSETS -> ListOffsetsRequest::readFrom;
            case METADATA -> MetadataRequest::readFrom;
            case OFFSET_COMMIT -> OffsetCommitRequest::readFrom;
            case OFFSET_FETCH -> OffsetFetchRequest::readFrom;
            case FIND_COORDINATOR -> FindCoordinatorRequest::readFrom;
            case JOIN_GROUP -> JoinGroupRequest::readFrom;
            case HEARTBEAT -> HeartbeatRequest::readFrom;
            case LEAVE_GROUP -> LeaveGroupRequest::readFrom;
            case SYNC_GROUP -> SyncGroupRequest::readFrom;
            case DESCRIBE_GROUPS -> DescribeGroupsRequest::readFrom;
            case LIST_GROUPS -> ListGroupsRequest::readFrom;
            case SASL_HANDSHAKE -> SaslHandshakeRequest::readFrom;
            case API_VERSIONS -> ApiVersionsRequest::readFrom;
            case CREATE_TOPICS -> CreateTopicsRequest::readFrom;
            case DELETE_TOPICS -> DeleteTopicsRequest::readFrom;
            case DELETE_RECORDS -> DeleteRecordsRequest::readFrom;
            case INIT_PRODUCER_ID -> InitProducerIdRequest::readFrom;
            case OFFSET_FOR_LEADER_EPOCH -> OffsetForLeaderEpochRequest::readFrom;
            case ADD_PARTITIONS_TO_TXN -> AddPartitionsToTxnRequest::readFrom;
            case ADD_OFFSETS_TO_TXN -> AddOffsetsToTxnRequest::readFrom;
            case END_TXN -> EndTxnRequest::readFrom;
            case TXN_OFFSET_COMMIT -> TxnOffsetCommitRequest::readFrom;
            case DESCRIBE_CONFIGS -> DescribeConfigsRequest::readFrom;
            case SASL_AUTHENTICATE -> SaslAuthenticateRequest::readFrom;
            case CREATE_PARTITIONS -> CreatePartitionsRequest::readFrom;
            case DELETE_GROUPS -> DeleteGroupsRequest::readFrom;
            case INCREMENTAL_ALTER_CONFIGS -> IncrementalAlterConfigsRequest::readFrom;
            case GET_TELEMETRY_SUBSCRIPTIONS -> GetTelemetrySubscriptionsRequest::readFrom;
            case PUSH_TELEMETRY -> PushTelemetryRequest::readFrom;
        };
    }
}
