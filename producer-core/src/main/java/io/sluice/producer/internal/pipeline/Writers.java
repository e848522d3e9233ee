package io.sluice.producer.internal.pipeline;

import io.sluice.producer.Callback;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.RecordWriter;
import io.sluice.producer.WriteListener;
import io.sluice.producer.internal.accumulator.Admission;
import io.sluice.producer.internal.accumulator.QueueContext;
import io.sluice.producer.internal.accumulator.RecordAccumulator;
import io.sluice.producer.internal.completion.RecordFailure;
import io.sluice.producer.internal.config.BatchSettings;
import io.sluice.producer.internal.config.Plugins;
import io.sluice.producer.internal.config.Settings;
import io.sluice.producer.internal.sender.SenderCommands;
import io.sluice.producer.internal.writer.DirectWriter;
import io.sluice.producer.internal.writer.SendingWriter;
import io.sluice.producer.internal.writer.StockDecoder;
import io.sluice.producer.internal.writer.WriterHost;
import java.util.Objects;

/** Makes a producer's writers: direct ones, unless it has plug-ins that must see each record. */
public final class Writers<K, V> implements WriterHost {
    private final Plugins<K, V> plugins;
    private final SendPath<K, V> sendPath;
    private final Admission admission;
    private final RecordAccumulator accumulator;
    private final SenderCommands commands;
    private final QueueContext context;
    private final long maxBlockNanos;

    Writers(
            Settings settings,
            Plugins<K, V> plugins,
            SendPath<K, V> sendPath,
            Admission admission,
            RecordAccumulator accumulator,
            SenderCommands commands,
            QueueContext context) {
        this.plugins = plugins;
        this.sendPath = sendPath;
        this.admission = admission;
        this.accumulator = accumulator;
        this.commands = commands;
        this.context = context;
        this.maxBlockNanos = settings.nanos(BatchSettings.MAX_BLOCK_MS);
    }

    public RecordWriter open(String topic, WriteListener listener) {
        Objects.requireNonNull(topic, "topic");
        if (plugins.interceptors().isEmpty() && plugins.partitioner() == null) {
            return new DirectWriter(topic, listener, this, admission, accumulator, context.clock(), maxBlockNanos);
        }
        return new SendingWriter(topic, listener, this, sink());
    }

    /** A {@link SendingWriter.Sink} that runs no interceptor and no serializer. */
    public boolean offerBytes(ProducerRecord<byte[], byte[]> record, Callback callback, boolean mayWait) {
        return sendPath.offerBytes(record, callback, maxWaitNanos(mayWait)) != null;
    }

    /** For the adapter, which runs its interceptors itself: fails a record as if one of the core's had refused it. */
    public void refuse(ProducerRecord<byte[], byte[]> record, Callback callback, RecordFailure failure) {
        sendPath.refuseBytes(record, callback, failure);
    }

    @Override
    public void endLinger() {
        var unused = commands.flush();
    }

    @Override
    public boolean isInsideCallback() {
        return context.callbacks().isInsideCallback();
    }

    private SendingWriter.Sink sink() {
        if (StockDecoder.canDecode(plugins.keySerializer()) && StockDecoder.canDecode(plugins.valueSerializer())) {
            StockDecoder<K> keys = new StockDecoder<>(plugins.keySerializer());
            StockDecoder<V> values = new StockDecoder<>(plugins.valueSerializer());
            return (bytes, callback, mayWait) -> {
                ProducerRecord<K, V> record = new ProducerRecord<>(
                        bytes.topic(),
                        bytes.partition(),
                        bytes.timestamp(),
                        keys.decode(bytes.topic(), bytes.key()),
                        values.decode(bytes.topic(), bytes.value()),
                        bytes.hasHeaders() ? bytes.headers() : null);
                return sendPath.offer(record, callback, maxWaitNanos(mayWait)) != null;
            };
        }
        if (plugins.interceptors().isEmpty()) {
            return this::offerBytes;
        }
        throw new IllegalStateException("This producer's interceptors take the objects of "
                + plugins.keySerializer().getClass().getName() + " and "
                + plugins.valueSerializer().getClass().getName()
                + ", which cannot be rebuilt from a writer's bytes. They are never bypassed, so use send(), or a producer"
                + " with stock serializers");
    }

    private long maxWaitNanos(boolean mayWait) {
        return mayWait ? maxBlockNanos : RecordAccumulator.REPORT_IF_FULL;
    }
}
