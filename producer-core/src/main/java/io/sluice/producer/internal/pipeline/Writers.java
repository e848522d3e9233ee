package io.sluice.producer.internal.pipeline;

import io.sluice.producer.ByteArraySerializer;
import io.sluice.producer.Callback;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.RecordWriter;
import io.sluice.producer.WriteListener;
import io.sluice.producer.internal.completion.CallbackRunner;
import io.sluice.producer.internal.completion.RecordFuture;
import io.sluice.producer.internal.config.Plugins;
import io.sluice.producer.internal.sender.SenderCommands;
import io.sluice.producer.internal.writer.DirectWriter;
import io.sluice.producer.internal.writer.SendingWriter;
import io.sluice.producer.internal.writer.StockDecoder;
import io.sluice.producer.internal.writer.WriterHost;
import java.util.List;
import java.util.Objects;

/** Makes a producer's writers: direct ones, unless it has plug-ins that must see each record. */
public final class Writers<K, V> implements WriterHost {
    private final Plugins<K, V> plugins;
    private final SendPath<ProducerRecord<K, V>, Callback, RecordFuture> sendPath;
    private final SendPath.Parts parts;
    private final SenderCommands commands;
    private final CallbackRunner callbacks;

    Writers(
            Plugins<K, V> plugins,
            SendPath<ProducerRecord<K, V>, Callback, RecordFuture> sendPath,
            SendPath.Parts parts,
            SenderCommands commands,
            CallbackRunner callbacks) {
        this.plugins = plugins;
        this.sendPath = sendPath;
        this.parts = parts;
        this.commands = commands;
        this.callbacks = callbacks;
    }

    public RecordWriter open(String topic, WriteListener listener) {
        Objects.requireNonNull(topic, "topic");
        if (plugins.interceptors().isEmpty() && plugins.partitioner() == null) {
            return new DirectWriter(
                    topic,
                    listener,
                    this,
                    parts.admission(),
                    parts.accumulator(),
                    parts.clock(),
                    parts.maxBlockNanos());
        }
        return new SendingWriter(topic, listener, this, sink());
    }

    @Override
    public void endLinger() {
        var unused = commands.flush();
    }

    @Override
    public boolean isInsideCallback() {
        return callbacks.isInsideCallback();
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
                return sendPath.write(record, callback, mayWait);
            };
        }
        if (!plugins.interceptors().isEmpty()) {
            throw StockDecoder.cannotShowInterceptors(plugins.keySerializer(), plugins.valueSerializer());
        }
        // The objects cannot be rebuilt, so the partitioner is shown the arrays.
        ByteArraySerializer asIs = new ByteArraySerializer();
        var arrays = new SdkRecords<byte[], byte[]>(List.of(), asIs, asIs, parts.admission(), parts.clock());
        return new SendPath<>(parts, arrays, FailureRules.SDK)::write;
    }
}
