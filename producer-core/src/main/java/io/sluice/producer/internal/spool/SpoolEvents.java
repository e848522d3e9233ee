package io.sluice.producer.internal.spool;

import io.sluice.producer.DeadLetter;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.Reason;
import io.sluice.producer.SpoolDelivery;
import io.sluice.producer.TopicPartition;
import io.sluice.producer.internal.completion.CallbackRunner;
import io.sluice.producer.internal.config.SpoolListeners;
import io.sluice.spool.internal.format.PartitionKey;
import io.sluice.spool.internal.log.Spool.DeadLetterWitness;
import java.util.List;

/** Makes the events that the application's listeners hear. Without listeners it makes nothing. */
record SpoolEvents(SpoolListeners listeners, CallbackRunner callbacks) {
    void onDelivered(PartitionKey key, SpooledBatch batch) {
        if (listeners.isEmpty()) return;
        var partition = new TopicPartition(key.topic(), key.partition());
        listeners.onDelivered(new SpoolDelivery(partition, batch.baseOffset, batch.recordCount()), callbacks::runLater);
    }

    /** Copies dead letters into the list, on the disk thread. They are told only once the file has them. */
    DeadLetterWitness copyingInto(List<DeadLetter> letters, PartitionKey key) {
        return (stored, timestampMillis, rejection) -> {
            if (listeners.isEmpty()) return;
            var record = new ProducerRecord<byte[], byte[]>(
                    key.topic(), key.partition(), timestampMillis, stored.key(), stored.value());
            stored.forEachHeader(record.headers()::add);
            letters.add(new DeadLetter(record, Reason.valueOf(rejection.reason()), rejection.explanation()));
        };
    }

    void onDeadLetters(List<DeadLetter> letters) {
        letters.forEach(letter -> listeners.onDeadLetter(letter, callbacks::runLater));
    }
}
