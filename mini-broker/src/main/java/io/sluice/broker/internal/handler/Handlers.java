package io.sluice.broker.internal.handler;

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
import io.sluice.protocol.internal.message.GetTelemetrySubscriptionsRequest;
import io.sluice.protocol.internal.message.InitProducerIdRequest;
import io.sluice.protocol.internal.message.MetadataRequest;
import io.sluice.protocol.internal.message.ProduceRequest;
import io.sluice.protocol.internal.message.PushTelemetryRequest;
import io.sluice.protocol.internal.message.Request;
import io.sluice.protocol.internal.message.SaslAuthenticateRequest;
import io.sluice.protocol.internal.message.SaslHandshakeRequest;
import io.sluice.protocol.internal.message.transaction.AddOffsetsToTxnRequest;
import io.sluice.protocol.internal.message.transaction.AddPartitionsToTxnRequest;
import io.sluice.protocol.internal.message.transaction.EndTxnRequest;
import io.sluice.protocol.internal.message.transaction.FindCoordinatorRequest;
import io.sluice.protocol.internal.message.transaction.TxnOffsetCommitRequest;

/** Finds the handler for a request. */
public final class Handlers {
    private Handlers() {}

    public static Handler of(Request<?> request, RequestContext context) {
        return switch (request.apiKey()) {
            case API_VERSIONS -> new ApiVersionsHandler((ApiVersionsRequest) request, context);
            case METADATA -> new MetadataHandler((MetadataRequest) request, context);
            case PRODUCE -> new ProduceHandler((ProduceRequest) request, context);
            case FETCH -> new FetchHandler((FetchRequest) request, context);
            case LIST_OFFSETS -> new ListOffsetsHandler((ListOffsetsRequest) request, context);
            case OFFSET_FOR_LEADER_EPOCH ->
                new OffsetForLeaderEpochHandler((OffsetForLeaderEpochRequest) request, context);
            case SASL_HANDSHAKE -> new SaslHandshakeHandler((SaslHandshakeRequest) request, context);
            case SASL_AUTHENTICATE -> new SaslAuthenticateHandler((SaslAuthenticateRequest) request, context);
            case FIND_COORDINATOR -> new FindCoordinatorHandler((FindCoordinatorRequest) request, context);
            case INIT_PRODUCER_ID -> new InitProducerIdHandler((InitProducerIdRequest) request, context);
            case ADD_PARTITIONS_TO_TXN -> new AddPartitionsToTxnHandler((AddPartitionsToTxnRequest) request, context);
            case ADD_OFFSETS_TO_TXN -> new AddOffsetsToTxnHandler((AddOffsetsToTxnRequest) request, context);
            case TXN_OFFSET_COMMIT -> new TxnOffsetCommitHandler((TxnOffsetCommitRequest) request, context);
            case END_TXN -> new EndTxnHandler((EndTxnRequest) request, context);
            case JOIN_GROUP -> new JoinGroupHandler((JoinGroupRequest) request, context);
            case SYNC_GROUP -> new SyncGroupHandler((SyncGroupRequest) request, context);
            case HEARTBEAT -> new HeartbeatHandler((HeartbeatRequest) request, context);
            case LEAVE_GROUP -> new LeaveGroupHandler((LeaveGroupRequest) request, context);
            case OFFSET_COMMIT -> new OffsetCommitHandler((OffsetCommitRequest) request, context);
            case OFFSET_FETCH -> new OffsetFetchHandler((OffsetFetchRequest) request, context);
            case LIST_GROUPS -> new ListGroupsHandler((ListGroupsRequest) request, context);
            case DESCRIBE_GROUPS -> new DescribeGroupsHandler((DescribeGroupsRequest) request, context);
            case DELETE_GROUPS -> new DeleteGroupsHandler((DeleteGroupsRequest) request, context);
            case CREATE_TOPICS -> new CreateTopicsHandler((CreateTopicsRequest) request, context);
            case CREATE_PARTITIONS -> new CreatePartitionsHandler((CreatePartitionsRequest) request, context);
            case DELETE_TOPICS -> new DeleteTopicsHandler((DeleteTopicsRequest) request, context);
            case DELETE_RECORDS -> new DeleteRecordsHandler((DeleteRecordsRequest) request, context);
            case DESCRIBE_CONFIGS -> new DescribeConfigsHandler((DescribeConfigsRequest) request, context);
            case INCREMENTAL_ALTER_CONFIGS ->
                new AlterConfigsHandler((IncrementalAlterConfigsRequest) request, context);
            case GET_TELEMETRY_SUBSCRIPTIONS ->
                new GetTelemetrySubscriptionsHandler((GetTelemetrySubscriptionsRequest) request, context);
            case PUSH_TELEMETRY -> new PushTelemetryHandler((PushTelemetryRequest) request, context);
        };
    }
}
