package io.sluice.it.broker;

import static io.sluice.protocol.internal.wire.ErrorCode.NONE;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.protocol.internal.message.InitProducerIdRequest;
import io.sluice.protocol.internal.message.InitProducerIdResponse;
import io.sluice.protocol.internal.message.PartitionError;
import io.sluice.protocol.internal.message.ProduceResponse;
import io.sluice.protocol.internal.message.TopicPartitions;
import io.sluice.protocol.internal.message.transaction.AddPartitionsToTxnRequest;
import io.sluice.protocol.internal.message.transaction.EndTxnRequest;
import io.sluice.protocol.internal.message.transaction.EndTxnResponse;
import io.sluice.protocol.internal.message.transaction.FindCoordinatorRequest;
import io.sluice.protocol.internal.record.BatchHeader;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;

/** A transactional producer made of raw requests, which does only what it is told, to partition 0 of one topic. */
final class RawTransactor {
    private final RawClient client;
    private final String transactionalId;
    private final String topic;
    private final boolean secondVersion;
    long id = -1;
    short epoch = -1;

    RawTransactor(RawClient client, String transactionalId, String topic, int transactionVersion) {
        this.client = client;
        this.transactionalId = transactionalId;
        this.topic = topic;
        this.secondVersion = transactionVersion == 2;
        client.findCoordinator(transactionalId, FindCoordinatorRequest.TRANSACTION);
    }

    /** Another instance that believes the same id and epoch to be its own. */
    RawTransactor twin() {
        RawTransactor twin = new RawTransactor(client, transactionalId, topic, secondVersion ? 2 : 1);
        twin.id = id;
        twin.epoch = epoch;
        return twin;
    }

    ErrorCode init() {
        return init(60_000);
    }

    ErrorCode init(int timeoutMillis) {
        InitProducerIdResponse response = client.callUntilSettled(
                new InitProducerIdRequest(transactionalId, timeoutMillis, id, epoch),
                4,
                InitProducerIdResponse::errorCode);
        return adopt(response.errorCode(), response.producerId(), response.producerEpoch());
    }

    List<ErrorCode> addPartitions(Integer... partitions) {
        var request = new AddPartitionsToTxnRequest(
                transactionalId, id, epoch, List.of(new TopicPartitions(topic, List.of(partitions))));
        return client
                .callUntilSettled(
                        request,
                        3,
                        response -> response.topics().get(0).partitions().get(0).errorCode())
                .topics()
                .get(0)
                .partitions()
                .stream()
                .sorted(Comparator.comparingInt(PartitionError::partitionIndex))
                .map(PartitionError::errorCode)
                .toList();
    }

    ErrorCode produce(int sequence) {
        return produce(sequence, secondVersion ? 12 : 11);
    }

    ErrorCode produce(int sequence, int version) {
        ByteBuffer batch = Batch.of(1)
                .from(id, epoch, sequence)
                .flagged(BatchHeader.TRANSACTIONAL)
                .bytes();
        Function<ProduceResponse, ErrorCode> errorOf =
                response -> response.topics().get(0).partitions().get(0).errorCode();
        return errorOf.apply(
                client.callUntilSettled(RawClient.request(transactionalId, -1, topic, 0, batch), version, errorOf));
    }

    /** Adds the partition where the protocol demands it, and writes one record. */
    void write(int sequence) {
        if (!secondVersion) assertThat(addPartitions(0)).containsExactly(NONE);
        assertThat(produce(sequence)).isEqualTo(NONE);
    }

    ErrorCode end(boolean commit) {
        EndTxnResponse response = client.callUntilSettled(
                new EndTxnRequest(transactionalId, id, epoch, commit),
                secondVersion ? 5 : 4,
                EndTxnResponse::errorCode);
        return secondVersion
                ? adopt(response.errorCode(), response.producerId(), response.producerEpoch())
                : response.errorCode();
    }

    private ErrorCode adopt(ErrorCode error, long newId, short newEpoch) {
        if (error == NONE) {
            id = newId;
            epoch = newEpoch;
        }
        return error;
    }
}
