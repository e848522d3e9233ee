package io.sluice.idempotence.internal.transaction;

import io.sluice.idempotence.internal.sequence.ProducerId;
import io.sluice.protocol.internal.message.FetchRequest;
import io.sluice.protocol.internal.message.FetchResponse;
import io.sluice.protocol.internal.message.TopicData;
import io.sluice.protocol.internal.record.ControlMarker;
import io.sluice.protocol.internal.record.RecordBatch;
import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.ErrorCode;
import io.sluice.protocol.internal.wire.MalformedMessageException;
import java.util.List;
import java.util.Optional;

/**
 * Reads a partition from a prepared transaction's last batch on. The next marker of its producer id says how it ended.
 *
 * <p>The batch itself must still be there: compaction removes a marker some time after the transaction's records, and
 * the next marker would then be a later transaction's. It reads uncommitted data, since a committed read would wait for
 * other producers' open transactions, which the application may be about to recover next.
 */
final class MarkerSearchHandler extends TxnRequestHandler<FetchResponse> {
    private static final int FETCH_BYTES = 1 << 20;
    private static final int CONSUMER = -1;
    private static final int UNSET = -1;

    private final PreparedEnd end;
    private final LogPosition from;

    MarkerSearchHandler(TransactionStateMachine machine, PreparedEnd end, LogPosition from) {
        super(machine, ApiKey.FETCH, "read the prepared transaction's marker");
        this.end = end;
        this.from = from;
    }

    @Override
    public Recipient<?> recipient() {
        return new PartitionLeader(from.topic(), from.partition());
    }

    @Override
    public FetchRequest startAttempt() {
        var partition = new FetchRequest.Partition(from.partition(), UNSET, from.offset(), UNSET, FETCH_BYTES);
        var topics = List.of(new TopicData<>(from.topic(), List.of(partition)));
        return new FetchRequest(
                CONSUMER, 0, 0, FETCH_BYTES, FetchRequest.READ_UNCOMMITTED, 0, UNSET, topics, List.of(), "");
    }

    /** At the end of the log the marker has yet to be written, which the protocol calls CONCURRENT_TRANSACTIONS. */
    @Override
    public ErrorCode errorOf(FetchResponse response) {
        if (response.errorCode() != ErrorCode.NONE) {
            return response.errorCode();
        }
        return partitionIn(response)
                .map(read ->
                        read.errorCode() == ErrorCode.NONE && read.records().isEmpty()
                                ? ErrorCode.CONCURRENT_TRANSACTIONS
                                : read.errorCode())
                .orElse(ErrorCode.CONCURRENT_TRANSACTIONS); // A broker that throttles a reader answers with no topic.
    }

    @Override
    public ResponseAction actionFor(ErrorCode error) {
        if (error == ErrorCode.UNKNOWN_TOPIC_OR_PARTITION) {
            return ResponseAction.GIVE_UP;
        }
        ResponseAction action = super.actionFor(error);
        return action == ResponseAction.RETRY ? ResponseAction.FIND_RECIPIENT : action;
    }

    @Override
    void onSuccess(FetchResponse response) {
        try {
            search(RecordBatch.readWhole(partitionIn(response).orElseThrow().records()));
        } catch (MalformedMessageException malformed) {
            onUnreadable(String.valueOf(malformed.getMessage()));
        }
    }

    private void search(List<RecordBatch> batches) {
        if (batches.isEmpty()) {
            onUnreadable("the broker sent no whole batch");
            return;
        }
        if (from.equals(end.prepared.lastBatch()) && !isTheLastBatch(batches.get(0))) {
            onUnreadable("its batch has been compacted away or replaced");
            return;
        }
        for (RecordBatch batch : batches) {
            boolean isOurs = batch.producerId() == end.prepared.producer().id();
            ControlMarker marker = isOurs && batch.isControl() ? ControlMarker.of(batch.copy()) : null;
            if (marker != null) {
                end.onOutcome(marker == ControlMarker.COMMIT);
                return;
            }
        }
        long nextOffset = batches.get(batches.size() - 1).lastOffset() + 1;
        end.continueSearchAt(new LogPosition(from.topic(), from.partition(), nextOffset));
    }

    /** Compaction keeps a producer's last batch as an empty header, and may then drop the marker. */
    private boolean isTheLastBatch(RecordBatch batch) {
        return batch.baseOffset() == from.offset()
                && !batch.isControl()
                && batch.recordCount() > 0
                && new ProducerId(batch.producerId(), batch.producerEpoch()).equals(end.prepared.producer());
    }

    @Override
    public void onRefused(ErrorCode error) {
        onUnreadable(error + (error == ErrorCode.TOPIC_AUTHORIZATION_FAILED ? "; grant Read on the topic" : ""));
    }

    private void onUnreadable(String why) {
        end.onMarkerUnreadable("its marker cannot be read from " + from + " (" + why + ")");
    }

    private static Optional<FetchResponse.Partition> partitionIn(FetchResponse response) {
        return response.topics().stream()
                .flatMap(topic -> topic.partitions().stream())
                .findFirst();
    }
}
