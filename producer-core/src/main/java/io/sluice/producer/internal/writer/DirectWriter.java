package io.sluice.producer.internal.writer;

import io.sluice.producer.RecordWriter;
import io.sluice.producer.WriteListener;
import io.sluice.producer.internal.accumulator.Admission;
import io.sluice.producer.internal.accumulator.RecordAccumulator;
import io.sluice.producer.internal.accumulator.Refusal;
import io.sluice.producer.internal.accumulator.TopicQueues;
import io.sluice.producer.internal.completion.RecordNumber;
import io.sluice.producer.internal.network.Clock;
import org.jspecify.annotations.Nullable;

/** The writer of a producer with no interceptors and no custom partitioner. It copies bytes straight into batches. */
public final class DirectWriter extends AbstractWriter {
    private final String topicName;
    private final Admission admission;
    private final RecordAccumulator accumulator;
    private final Clock clock;
    private final long maxBlockNanos;
    private final HeaderEncoder headers = new HeaderEncoder();
    private @Nullable TopicQueues topic;

    public DirectWriter(
            String topicName,
            WriteListener listener,
            WriterHost host,
            Admission admission,
            RecordAccumulator accumulator,
            Clock clock,
            long maxBlockNanos) {
        super(listener, host);
        this.topicName = topicName;
        this.admission = admission;
        this.accumulator = accumulator;
        this.clock = clock;
        this.maxBlockNanos = maxBlockNanos;
    }

    @Override
    public RecordWriter header(String name, byte @Nullable [] value) {
        headers.add(name, value, record);
        return this;
    }

    @Override
    long submit(boolean mayWait) {
        Refusal refusal;
        try {
            admission.checkMaySend();
            if (record.timestampMillis() == NO_TIMESTAMP) {
                record.setTimestamp(clock.currentTimeMillis());
            }
            long maxWaitNanos = mayWait ? maxBlockNanos : RecordAccumulator.REPORT_IF_FULL;
            return accumulator.append(topic(), record, number, maxWaitNanos) ? number.advance() : FULL;
        } catch (Refusal refused) {
            refusal = refused.withPartitionIfUnknown(record.partition());
        } finally {
            clear();
        }
        return refuse(refusal);
    }

    @Override
    void clearHeaders() {
        headers.clear(record);
    }

    private TopicQueues topic() throws Refusal {
        TopicQueues known = topic;
        if (known == null || known.isRetired()) {
            known = accumulator.topic(topicName);
            topic = known;
        }
        return known;
    }

    /** The number is used up first, as the listener may write again. */
    private long refuse(Refusal refusal) {
        RecordNumber refused = RecordNumber.kept(outcomes, number.value());
        number.advance();
        try {
            admission.refuse(topicName, refused, refusal);
        } catch (RuntimeException | Error untold) {
            refused.giveUp();
            throw untold;
        }
        return refused.value();
    }
}
