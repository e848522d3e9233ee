package io.sluice.producer.internal.transaction;

import io.sluice.producer.internal.connection.BrokerConnection;
import io.sluice.producer.internal.connection.ConnectionFailure;
import io.sluice.producer.internal.connection.ResponseHandler;
import io.sluice.protocol.internal.message.MetadataRequest;
import io.sluice.protocol.internal.message.MetadataResponse;
import io.sluice.protocol.internal.message.TopicData;
import io.sluice.protocol.internal.message.transaction.TxnOffsetCommitRequest;
import io.sluice.protocol.internal.wire.ApiKey;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.LongConsumer;

/**
 * The ids of the topics whose offsets go into transactions, which TxnOffsetCommit 6 carries in place of names (KIP-1319). A
 * producer has no metadata for topics that it only consumes, so each is looked up once. If that yields no id, its offsets go
 * by name in version 5: a commit never waits for an id. Sender thread only.
 */
final class ConsumedTopicIds {
    static final short FIRST_VERSION_WITH_IDS = 6;

    /** Beyond this many the ids are looked up afresh, so that topics which are gone do not pile up. */
    private static final int MAX_TOPICS = 10_000;

    private final Map<String, UUID> ids = new HashMap<>();

    /** Asks for the ids that a commit lacks, if any, and returns whether it did. {@code then} hears when the lookup is over. */
    boolean lookUpMissing(
            TxnOffsetCommitRequest commit, BrokerConnection connection, LongConsumer then, long nowNanos) {
        List<String> names = commit.topics().stream().map(TopicData::name).toList();
        if (ids.keySet().containsAll(names)) return false;
        if (ids.size() > MAX_TOPICS) ids.clear();
        names.forEach(name -> ids.putIfAbsent(name, MetadataResponse.NO_TOPIC_ID));
        ResponseHandler<MetadataResponse> handler = new ResponseHandler<>() {
            @Override
            public void onResponse(MetadataResponse response, long answeredNanos) {
                response.topics().forEach(topic -> ids.replace(topic.name(), topic.topicId()));
                then.accept(answeredNanos);
            }

            @Override
            public void onFailure(ConnectionFailure cause, boolean anyByteSent, long failedNanos) {
                then.accept(failedNanos);
            }
        };
        MetadataRequest lookup = MetadataRequest.forTopics(names, false);
        connection.send(lookup, connection.version(ApiKey.METADATA), true, handler, nowNanos);
        return true;
    }

    TxnOffsetCommitRequest withIds(TxnOffsetCommitRequest commit) {
        return commit.withTopics(commit.topics().stream()
                .map(topic -> new TopicData<>(
                        topic.name(), ids.getOrDefault(topic.name(), MetadataResponse.NO_TOPIC_ID), topic.partitions()))
                .toList());
    }

    /** A topic has been deleted, and perhaps created again, so the retry looks its id up anew. */
    void onUnknownId() {
        ids.clear();
    }
}
