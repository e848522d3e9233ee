package io.sluice.kafka;

import io.sluice.producer.Reason;
import io.sluice.producer.TransactionException;
import io.sluice.producer.internal.accumulator.Refusal;
import io.sluice.producer.internal.completion.RecordFailure;
import io.sluice.producer.internal.pipeline.Engine;
import io.sluice.producer.internal.pipeline.FailureRules;
import io.sluice.producer.internal.pipeline.Wait;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.InvalidProducerEpochException;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.apache.kafka.common.protocol.Errors;

/** Sorts a send's failures as Apache's client does: an {@link ApiException} fails the record, and the rest are thrown. */
final class ApacheFailureRules implements FailureRules {
    private final Engine<?, ?> engine;

    ApacheFailureRules(Engine<?, ?> engine) {
        this.engine = engine;
    }

    @Override
    public boolean failsRecord(Exception thrownByPlugin, Wait wait) {
        return thrownByPlugin instanceof ApiException;
    }

    @Override
    public Refusal refusalFor(Exception trouble) {
        if (trouble instanceof TransactionException state) return refusalIfFenced(state);
        if (trouble instanceof IllegalStateException && engine.isClosed()) {
            throw new IllegalStateException("Cannot perform operation after producer has been closed", trouble);
        }
        Refusal refusal = FailureRules.SDK.refusalFor(trouble);
        RecordFailure failure = refusal.failure();
        if (failure.reason() == Reason.INTERRUPTED) {
            throw new InterruptException("Nothing was sent: " + failure.explanation(), new InterruptedException());
        }
        if (failure.reason() == Reason.CLOSED) throw new KafkaException("Producer closed while send in progress");
        return refusal;
    }

    private static Refusal refusalIfFenced(TransactionException state) {
        KafkaException failure = ApacheErrors.translate(state);
        if (failure instanceof ProducerFencedException || failure instanceof InvalidProducerEpochException) {
            return new Refusal(new RecordFailure(Reason.PRODUCER_FAILED, String.valueOf(state.getMessage()), state)
                    .withBrokerError(Errors.forException(failure).name()));
        }
        // Streams expects the transaction's trouble as the direct cause of a plain KafkaException.
        throw failure.getClass() == KafkaException.class ? failure : new KafkaException(failure.getMessage(), failure);
    }
}
