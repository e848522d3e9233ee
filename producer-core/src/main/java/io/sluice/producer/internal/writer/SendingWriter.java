package io.sluice.producer.internal.writer;

import io.sluice.producer.Callback;
import io.sluice.producer.DeliveryException;
import io.sluice.producer.Header;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.RecordHeader;
import io.sluice.producer.RecordMetadata;
import io.sluice.producer.RecordWriter;
import io.sluice.producer.WriteListener;
import io.sluice.producer.internal.routing.Routes;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A writer that makes a {@link ProducerRecord} of each record and sends it, so that plug-ins see them all. */
public final class SendingWriter extends AbstractWriter {
    /** Where the records go. */
    public interface Sink {
        /**
         * Sends a record, whose arrays are its own. The callback's exception, if any, must be a {@link DeliveryException}.
         *
         * @return false, with the callback never to be called, if the record may not wait and would have to
         */
        boolean send(ProducerRecord<byte[], byte[]> record, Callback callback, boolean mayWait);
    }

    private final String topic;
    private final Sink sink;
    private final List<Header> headers = new ArrayList<>();

    public SendingWriter(String topic, WriteListener listener, WriterHost host, Sink sink) {
        super(listener, host);
        this.topic = topic;
        this.sink = sink;
    }

    @Override
    public RecordWriter header(String name, byte @Nullable [] value) {
        headers.add(new RecordHeader(name, value == null ? null : value.clone()));
        return this;
    }

    /** The number is used up first, as the listener of a refused record may write again. */
    @Override
    long submit(boolean mayWait) {
        ProducerRecord<byte[], byte[]> next = takeRecord();
        long taken = number.advance();
        boolean sent = false;
        try {
            sent = sink.send(next, (metadata, failure) -> tell(taken, metadata, failure), mayWait);
            return sent ? taken : FULL;
        } finally {
            if (!sent) {
                number.takeBack();
            }
        }
    }

    @Override
    void clearHeaders() {
        headers.clear();
    }

    private ProducerRecord<byte[], byte[]> takeRecord() {
        try {
            return new ProducerRecord<>(
                    topic,
                    record.partition() == Routes.ANY_PARTITION ? null : record.partition(),
                    record.timestampMillis() == NO_TIMESTAMP ? null : record.timestampMillis(),
                    record.copyOfKey(),
                    record.copyOfValue(),
                    headers.isEmpty() ? null : headers);
        } finally {
            clear();
        }
    }

    private void tell(long recordNumber, RecordMetadata metadata, @Nullable Exception failure) {
        if (failure == null) {
            outcomes.tellOffset(recordNumber, metadata.partition(), metadata.offset());
            outcomes.tellWritten(1);
        } else {
            outcomes.tellFailed(recordNumber, (DeliveryException) failure);
        }
    }
}
