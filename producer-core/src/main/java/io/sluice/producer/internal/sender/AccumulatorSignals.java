package io.sluice.producer.internal.sender;

import io.sluice.producer.internal.accumulator.PartitionQueue;
import io.sluice.producer.internal.accumulator.SenderSignals;
import io.sluice.producer.internal.accumulator.TopicQueues;

/** Carries the accumulator's signals from callers' threads to the Sender's. */
final class AccumulatorSignals implements SenderSignals {
    private final Sender sender;
    private final Mailbox mailbox;

    AccumulatorSignals(Sender sender, Mailbox mailbox) {
        this.sender = sender;
        this.mailbox = mailbox;
    }

    @Override
    public void onChanged(PartitionQueue queue) {
        mailbox.onChanged(queue);
    }

    @Override
    public void wakeBy(long nanos) {
        mailbox.wakeBy(nanos);
    }

    @Override
    public void onMetadataWanted(TopicQueues topic) {
        mailbox.post(now -> sender.attendant.onParked(topic, now));
    }

    @Override
    public void onBroken(Throwable cause) {
        mailbox.post(now -> sender.onBroken(cause));
    }
}
