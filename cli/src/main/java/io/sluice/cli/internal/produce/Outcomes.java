package io.sluice.cli.internal.produce;

import io.sluice.cli.internal.input.ParsedRecord;
import io.sluice.producer.Callback;
import io.sluice.producer.DeliveryException;
import io.sluice.producer.Header;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.Reason;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Passes each record's outcome to {@link Acknowledgements} or {@link Failures}, and settles its line. Outcomes come on
 * the callback thread, and refusals on the reading thread.
 */
final class Outcomes {
    /** {@code buffer.memory} counts compressed bytes, so the copies held for {@code --failed} need their own limit. */
    private static final int MAX_HELD_BYTES = 16 << 20;

    private static final int OBJECT_BYTES_PER_RECORD = 160;
    private static final int OBJECT_BYTES_PER_HEADER = 96;

    /** For this long after an outage is noticed, records fail untried, since each would otherwise wait for its own timeout. */
    private static final long OUTAGE_NANOS = TimeUnit.MINUTES.toNanos(1);

    private record Outage(FailureCause cause, long sinceNanos) {}

    private final Acknowledgements acknowledgements;
    private final Failures failures;
    private final Semaphore heldBytesBudget = new Semaphore(MAX_HELD_BYTES);
    private boolean interrupted;
    private volatile @Nullable Outage outage;

    Outcomes(Acknowledgements acknowledgements, Failures failures) {
        this.acknowledgements = acknowledgements;
        this.failures = failures;
    }

    /** Whether a record has failed for a reason that will fail others too. */
    boolean hasOutage() {
        return outage != null;
    }

    /** Whether a record was refused because the reading thread was interrupted. That does not count as a failure. */
    boolean wasInterrupted() {
        return interrupted;
    }

    /** Fails the record untried if an outage is recent, and returns whether it did. */
    boolean failIfInOutage(ParsedRecord record, String source, long line, Checkpoint.@Nullable Line followed) {
        Outage known = outage;
        if (known == null || System.nanoTime() - known.sinceNanos() >= OUTAGE_NANOS) return false;
        failures.ofRecord(new InputLine(source, line), known.cause(), record.copy());
        if (followed != null) followed.end(false);
        return true;
    }

    boolean needsCopies() {
        return failures.areKept();
    }

    /** Keeps a copy until the outcome, for {@code --failed}. It waits while too many are held. */
    void hold(SentLine sent, @Nullable ProducerRecord<byte[], byte[]> copy) throws InterruptedException {
        sent.held = copy;
        sent.heldBytes = copy == null ? 0 : heapBytesOf(copy);
        if (copy != null) heldBytesBudget.acquire(sent.heldBytes);
    }

    Callback callbackFor(SentLine sent) {
        return (metadata, failure) -> {
            if (failure != null) {
                fail(sent, failure);
                return;
            }
            sent.keyBytes = metadata.serializedKeySize();
            sent.valueBytes = metadata.serializedValueSize();
            acknowledge(sent, metadata.topic(), metadata.partition(), metadata.offset());
        };
    }

    void acknowledge(SentLine sent, String topic, int partition, long offset) {
        acknowledgements.add(topic, partition, offset, Math.max(0, sent.keyBytes) + Math.max(0, sent.valueBytes));
        if (sent.followed != null) sent.followed.end(true);
        release(sent);
    }

    void fail(SentLine sent, Exception failure) {
        if (failure instanceof DeliveryException refusal && refusal.reason() == Reason.INTERRUPTED) {
            interrupted = true; // a refusal is reported on the sending thread
        } else {
            InputLine place = new InputLine(sent.source, sent.line);
            FailureCause cause = FailureCause.of(failure);
            failures.ofRecord(place, cause, sent.held);
            if (sent.followed != null) sent.followed.end(failures.areKept() && !cause.affectsOthers());
            if (cause.affectsOthers()) {
                outage =
                        new Outage(FailureCause.notSent("not tried, after the failure of " + place), System.nanoTime());
            }
        }
        release(sent);
    }

    private void release(SentLine sent) {
        if (sent.heldBytes > 0) heldBytesBudget.release(sent.heldBytes);
        sent.free();
    }

    private static int heapBytesOf(ProducerRecord<byte[], byte[]> record) {
        long bytes = OBJECT_BYTES_PER_RECORD + lengthOf(record.key()) + lengthOf(record.value());
        if (record.hasHeaders()) {
            for (Header header : record.headers()) {
                bytes += OBJECT_BYTES_PER_HEADER + header.key().length() + lengthOf(header.value());
            }
        }
        return (int) Math.min(bytes, MAX_HELD_BYTES);
    }

    private static long lengthOf(byte @Nullable [] bytes) {
        return bytes == null ? 0 : bytes.length;
    }
}
