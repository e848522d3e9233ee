package io.sluice.idempotence.internal.transaction;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import io.sluice.idempotence.internal.sequence.ProducerId;
import io.sluice.idempotence.internal.transaction.Transaction.Partition;
import io.sluice.protocol.internal.message.TopicData;
import io.sluice.protocol.internal.message.TopicPartitions;
import io.sluice.protocol.internal.message.transaction.AddPartitionsToTxnRequest;
import io.sluice.protocol.internal.message.transaction.AddPartitionsToTxnResponse;
import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.util.Collection;
import java.util.List;
import java.util.TreeMap;

/** Tells the coordinator where it will have to write markers, before anything is produced there. */
final class AddPartitionsToTxnHandler extends TxnRequestHandler<AddPartitionsToTxnResponse> {
    private final Collection<Partition> partitions;
    private final boolean confirmsOpen;
    private List<Partition> asked = List.of();

    static AddPartitionsToTxnHandler ofNewPartitions(TransactionStateMachine machine) {
        return new AddPartitionsToTxnHandler(machine, machine.transaction().newPartitions, false);
    }

    /** Adds a partition again, to learn whether the transaction is still open. */
    static AddPartitionsToTxnHandler toConfirmOpen(TransactionStateMachine machine, Partition added) {
        return new AddPartitionsToTxnHandler(machine, List.of(added), true);
    }

    private AddPartitionsToTxnHandler(
            TransactionStateMachine machine, Collection<Partition> partitions, boolean confirmsOpen) {
        super(machine, ApiKey.ADD_PARTITIONS_TO_TXN, "add partitions to the transaction");
        this.partitions = partitions;
        this.confirmsOpen = confirmsOpen;
    }

    @Override
    public AddPartitionsToTxnRequest startAttempt() {
        transaction.mayHaveStarted = true;
        asked = List.copyOf(partitions);
        List<TopicPartitions> topics = asked.stream()
                .collect(groupingBy(Partition::topic, TreeMap::new, mapping(Partition::index, toList())))
                .entrySet()
                .stream()
                .map(topic -> new TopicPartitions(topic.getKey(), topic.getValue()))
                .toList();
        ProducerId id = producerId();
        return new AddPartitionsToTxnRequest(machine.transactionalId, id.id(), id.epoch(), topics);
    }

    @Override
    public ErrorCode errorOf(AddPartitionsToTxnResponse response) {
        ErrorCode error = ResponseAction.mostSevere(response.topics());
        ResponseAction action = ResponseAction.of(error);
        return isOptional() && (action == ResponseAction.GIVE_UP || action == ResponseAction.RETRY)
                ? ErrorCode.NONE
                : error;
    }

    /**
     * Under v2 the request only saves time. If it is refused the records go anyway, and each partition's leader adds it or
     * gives the verdict. A transaction that has timed out can so still be aborted, where PRODUCER_FENCED would be fatal.
     */
    private boolean isOptional() {
        return !confirmsOpen && machine.protocol() == TransactionProtocol.V2;
    }

    @Override
    void onSuccess(AddPartitionsToTxnResponse response) {
        transaction.partitions.addAll(asked);
        asked.forEach(transaction.newPartitions::remove);
        if (confirmsOpen) {
            machine.onConfirmedOpen();
        }
    }

    @Override
    void onRefused(ErrorCode error, AddPartitionsToTxnResponse response) {
        List<String> topics = response.topics().stream()
                .filter(topic -> topic.partitions().stream().anyMatch(partition -> partition.errorCode() == error))
                .map(TopicData::name)
                .toList();
        TransactionFailure failure = refusal(error);
        machine.fail(error == ErrorCode.TOPIC_AUTHORIZATION_FAILED ? failure.withUnauthorizedTopics(topics) : failure);
    }
}
