package io.sluice.kafka;

import io.sluice.producer.ByteArraySerializer;
import io.sluice.producer.KafkaProducer;
import io.sluice.producer.internal.config.SpoolSettings;
import io.sluice.producer.internal.config.TopicSettings.Spooling;
import io.sluice.producer.internal.pipeline.Engine;
import io.sluice.producer.internal.pipeline.EngineAccess;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * Sends Spring's dead-letter, retry and request-reply records past the spool. Spring commits a consumer's offset as soon as
 * such a record succeeds, or waits a few seconds for its reply, so its success must mean that Kafka has it.
 *
 * <p>They are known by their headers and not by their topics, because an ordinary topic can get one too, as when a dead
 * letter is replayed, and its other records must still be spooled. They go through a producer of their own, with the same
 * settings and no spool, which is made when the first of them is sent.
 */
final class SpoolBypass {
    private static final Set<String> SPRINGS_HEADERS = Set.of(
            "kafka_dlt-original-topic",
            "kafka_dlt-exception-fqcn",
            "kafka_original-topic",
            "kafka_exception-fqcn",
            "retry_topic-attempts",
            "kafka_correlationId",
            "kafka_replyTopic");

    private final Engine<?, ?> spooling;
    private final Map<String, Object> coreSettings;

    // This object's lock guards the change of either.
    private volatile @Nullable KafkaProducer<byte[], byte[]> producer;
    private boolean isClosed;

    SpoolBypass(Engine<?, ?> spooling, Map<String, Object> coreSettings) {
        this.spooling = spooling;
        this.coreSettings = coreSettings;
    }

    /** Whether the record should be sent through {@link #engine}. */
    boolean takes(ProducerRecord<?, ?> record) {
        if (!spooling.hasSpool() || spoolingOf(record) != Spooling.BY_DEFAULT) return false;
        for (Header header : record.headers()) {
            if (SPRINGS_HEADERS.contains(header.key())) return true;
        }
        return false;
    }

    /** Whether the spooling producer would put this record in its spool. */
    boolean isSpooledTopic(ProducerRecord<?, ?> record) {
        return spooling.hasSpool() && spoolingOf(record) != Spooling.NEVER;
    }

    /** Once closed it returns the spooling engine, which refuses the record as any closed producer does. */
    synchronized Engine<?, ?> engine() {
        KafkaProducer<byte[], byte[]> made = producer;
        if (made == null) {
            if (isClosed) return spooling;
            var asIs = new ByteArraySerializer();
            made = new KafkaProducer<>(SpoolSettings.withoutSpool(coreSettings), asIs, asIs);
            producer = made;
        }
        return EngineAccess.engineOf(made);
    }

    /** Empty until a record has needed it. */
    Optional<KafkaProducer<byte[], byte[]>> producer() {
        return Optional.ofNullable(producer);
    }

    /** Flushes, and then gives the other producer's wait what is left of the limit. Returns whether both were in time. */
    boolean flushBefore(Predicate<Duration> otherWait, Duration limit) {
        KafkaProducer<byte[], byte[]> made = producer;
        if (made == null) return otherWait.test(limit);
        long startNanos = System.nanoTime();
        boolean flushed = made.flush(limit);
        return otherWait.test(leftOf(limit, startNanos)) && flushed;
    }

    /**
     * Closes both producers within one limit. This one goes first, since its callbacks use plug-ins that are closed with the
     * other.
     */
    void closeBefore(io.sluice.producer.Producer<?, ?> other, Duration limit) {
        KafkaProducer<byte[], byte[]> made;
        synchronized (this) {
            isClosed = true;
            made = producer;
        }
        if (made == null) {
            other.close(limit);
            return;
        }
        Engine<?, ?> own = EngineAccess.engineOf(made);
        if (own.callbacks().isInsideCallback() || spooling.callbacks().isInsideCallback()) {
            // A callback may wait for neither producer: one of the other's callbacks may be closing them too.
            own.commands().close(TimeUnit.NANOSECONDS.convert(limit));
            spooling.commands().close(TimeUnit.NANOSECONDS.convert(limit));
            return;
        }
        long startNanos = System.nanoTime();
        try {
            made.close(limit);
        } finally {
            other.close(leftOf(limit, startNanos));
        }
    }

    private Spooling spoolingOf(ProducerRecord<?, ?> record) {
        return spooling.settings().forTopic(record.topic()).spooling();
    }

    private static Duration leftOf(Duration limit, long startNanos) {
        Duration left = limit.minusNanos(System.nanoTime() - startNanos);
        return left.isNegative() ? Duration.ZERO : left;
    }
}
