package io.sluice.kafka;

import io.sluice.producer.DeliveryException;
import io.sluice.producer.Reason;
import io.sluice.producer.internal.completion.RetainingCallback;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/**
 * The adapter's one object for a record: the callback that the core calls, and the future that the application holds.
 * Outcomes are translated only for those who ask. Waiting is left to the core's future, where it ends the linger.
 */
final class SentRecord extends RetainingCallback implements Future<RecordMetadata> {
    // What buffer.memory is charged: this object; a list of headers; a header's objects beside its key and value.
    private static final int OWN_BYTES = 32;
    private static final int HEADERS_BYTES = 48;
    private static final int HEADER_OVERHEAD_BYTES = 96;

    private final OutcomeTranslator outcomes;
    private final int retainedBytes;
    private @Nullable Callback callback;
    private @Nullable Headers headers;
    private @Nullable CompletableFuture<io.sluice.producer.RecordMetadata> outcome;

    /** The headers are kept for the interceptors, and are null if there are none to tell. */
    SentRecord(OutcomeTranslator outcomes, @Nullable Callback callback, @Nullable Headers headers) {
        this.outcomes = outcomes;
        this.callback = callback;
        this.headers = headers;
        this.retainedBytes = OWN_BYTES + (headers == null ? 0 : sizeOf(headers));
    }

    /** If nobody listens, the core need not keep this object. */
    boolean hasListener() {
        return callback != null || headers != null;
    }

    @Override
    protected int retainedBytes() {
        return retainedBytes;
    }

    /** Called once, before the application sees this object. */
    void follow(CompletableFuture<io.sluice.producer.RecordMetadata> outcome) {
        this.outcome = outcome;
    }

    @Override
    public void onCompletion(io.sluice.producer.RecordMetadata metadata, @Nullable Exception failure) {
        try {
            // Apache's send throws when it is interrupted, and does not call back.
            if (!wasInterrupted(failure)) outcomes.tell(metadata, failure, headers, callback);
        } finally {
            callback = null; // the application may keep this future for long
            headers = null;
        }
    }

    /** A stage of the core's future, so that waiting for it ends the linger too, and is refused inside a callback. */
    CompletableFuture<RecordMetadata> toCompletableFuture() {
        return ApacheFutures.translate(outcome(), outcomes::translate);
    }

    static boolean wasInterrupted(@Nullable Throwable failure) {
        return failure instanceof DeliveryException record && record.reason() == Reason.INTERRUPTED;
    }

    @Override
    public RecordMetadata get() throws InterruptedException, ExecutionException {
        try {
            return outcomes.translate(outcome().get());
        } catch (ExecutionException e) {
            throw translated(e);
        }
    }

    @Override
    public RecordMetadata get(long timeout, TimeUnit unit)
            throws InterruptedException, ExecutionException, TimeoutException {
        try {
            return outcomes.translate(outcome().get(timeout, unit));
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

    private CompletableFuture<io.sluice.producer.RecordMetadata> outcome() {
        return Objects.requireNonNull(outcome);
    }

    static int sizeOf(Headers headers) {
        int bytes = HEADERS_BYTES;
        for (Header header : headers.toArray()) {
            byte[] value = header.value();
            bytes += HEADER_OVERHEAD_BYTES + header.key().length() + (value == null ? 0 : value.length);
        }
        return bytes;
    }

    private static ExecutionException translated(ExecutionException failure) {
        return new ExecutionException(ApacheErrors.translate(Objects.requireNonNullElse(failure.getCause(), failure)));
    }
}
