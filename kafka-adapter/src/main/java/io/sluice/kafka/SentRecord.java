package io.sluice.kafka;

import io.sluice.producer.DeliveryException;
import io.sluice.producer.Reason;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.jspecify.annotations.Nullable;

/**
 * The adapter's one object for a record: the callback that the core calls, and the future that the application holds.
 * Outcomes are translated only for those who ask. Waiting is left to the core's future, where it ends the linger.
 */
final class SentRecord implements Future<RecordMetadata>, io.sluice.producer.Callback {
    private final @Nullable Callback callback;
    private @Nullable Future<io.sluice.producer.RecordMetadata> outcome;

    SentRecord(@Nullable Callback callback) {
        this.callback = callback;
    }

    /** Called once, before the application sees this object. */
    void follow(Future<io.sluice.producer.RecordMetadata> outcome) {
        this.outcome = outcome;
    }

    @Override
    public void onCompletion(io.sluice.producer.RecordMetadata metadata, @Nullable Exception failure) {
        // Apache's send throws when it is interrupted, and does not call back.
        if (callback == null || wasInterrupted(failure)) return;
        callback.onCompletion(ApacheValues.of(metadata), failure == null ? null : ApacheErrors.translate(failure));
    }

    static boolean wasInterrupted(@Nullable Throwable failure) {
        return failure instanceof DeliveryException record && record.reason() == Reason.INTERRUPTED;
    }

    @Override
    public RecordMetadata get() throws InterruptedException, ExecutionException {
        try {
            return ApacheValues.of(outcome().get());
        } catch (ExecutionException e) {
            throw translated(e);
        }
    }

    @Override
    public RecordMetadata get(long timeout, TimeUnit unit)
            throws InterruptedException, ExecutionException, TimeoutException {
        try {
            return ApacheValues.of(outcome().get(timeout, unit));
        } catch (ExecutionException e) {
            throw translated(e);
        }
    }

    @Override
    public boolean isDone() {
        return outcome().isDone();
    }

    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
        return false;
    }

    @Override
    public boolean isCancelled() {
        return false;
    }

    private Future<io.sluice.producer.RecordMetadata> outcome() {
        return Objects.requireNonNull(outcome);
    }

    private static ExecutionException translated(ExecutionException failure) {
        return new ExecutionException(ApacheErrors.translate(Objects.requireNonNullElse(failure.getCause(), failure)));
    }
}
