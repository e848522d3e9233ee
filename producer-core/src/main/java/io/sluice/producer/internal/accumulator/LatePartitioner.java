package io.sluice.producer.internal.accumulator;

import io.sluice.producer.internal.completion.Recipient;
import io.sluice.producer.internal.routing.Routes;
import org.jspecify.annotations.Nullable;

/** A custom partitioner's say over one record that was accepted before its topic's metadata came. */
public interface LatePartitioner {
    /** Asks the partitioner, and turns its exception into a refusal. */
    int partition(Routes routes, byte @Nullable [] key, byte @Nullable [] value) throws Refusal;

    /** Fails a record of the topic after all, as one that was never accepted. */
    void refuse(Recipient record, Refusal refusal);
}
