package io.sluice.kafka;

import io.sluice.producer.internal.pipeline.Engine;
import io.sluice.producer.internal.pipeline.SendPath;
import io.sluice.producer.internal.pipeline.Wait;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/** Chooses for a record of Apache's which engine's send path it takes, and what {@code send} waits for there. */
final class SendPaths<K, V> {
    private final ApacheRecords<K, V> records;
    private final SpoolBypass bypass;
    private final Wait apachesWait;
    private final SendPath<ProducerRecord<K, V>, Callback, SentRecord> usual;

    SendPaths(Engine<?, ?> engine, SpoolBypass bypass, ApacheRecords<K, V> records, Wait apachesWait) {
        this.apachesWait = apachesWait;
        this.records = records;
        this.bypass = bypass;
        usual = pathOf(engine);
    }

    /** Waits as Apache's {@code send} does, unless the record is for the spool, which needs no cluster. */
    SentRecord send(ProducerRecord<K, V> record, @Nullable Callback callback) {
        SendPath<ProducerRecord<K, V>, Callback, SentRecord> path = pathFor(record);
        boolean isSpooled = path == usual && bypass.isSpooledTopic(record);
        return path.send(record, callback, isSpooled ? Wait.FOR_MEMORY : apachesWait);
    }

    SendPath<ProducerRecord<K, V>, Callback, SentRecord> pathFor(ProducerRecord<K, V> record) {
        return bypass.takes(record) ? pathOf(bypass.engine()) : usual;
    }

    private SendPath<ProducerRecord<K, V>, Callback, SentRecord> pathOf(Engine<?, ?> engine) {
        return engine.newSendPath(records, new ApacheFailureRules(engine));
    }
}
