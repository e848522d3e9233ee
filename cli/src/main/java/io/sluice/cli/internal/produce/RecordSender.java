package io.sluice.cli.internal.produce;

import io.sluice.producer.Callback;
import io.sluice.producer.DeliveryException;
import io.sluice.producer.Header;
import io.sluice.producer.InterruptException;
import io.sluice.producer.Producer;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.Reason;
import io.sluice.producer.RecordMetadata;
import io.sluice.producer.SluiceException;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Hands records to the producer, and files each outcome under {@link Acknowledgements} or {@link Failures}. */
final class RecordSender {
    /** {@code buffer.memory} counts compressed bytes, so the copies held for {@code --failed} need their own limit. */
    private static final int MAX_HELD_BYTES = 16 << 20;

    private static final int OBJECT_BYTES_PER_RECORD = 160;
    private static final int OBJECT_BYTES_PER_HEADER = 96;

    /** For this long after an outage shows, records are not tried: each would wait out its own timeout. */
    private static final long OUTAGE_NANOS = TimeUnit.MINUTES.toNanos(1);

    private record Outage(FailureCause cause, long sinceNanos) {}

    private final Producer<byte[], byte[]> producer;
    private final Acknowledgements acknowledgements;
    private final Failures failures;
    private final boolean oneAtATime;
    private final boolean needsCluster;
    private final Semaphore heldBytesBudget = new Semaphore(MAX_HELD_BYTES);
    private final Set<String> knownTopics = new HashSet<>();
    private String latestTopic = "/";
    private boolean interrupted;
    private volatile @Nullable Outage outage;

    RecordSender(
            Producer<byte[], byte[]> producer,
            Acknowledgements acknowledgements,
            Failures failures,
            boolean oneAtATime,
            boolean needsCluster) {
        this.producer = producer;
        this.acknowledgements = acknowledgements;
        this.failures = failures;
        this.oneAtATime = oneAtATime;
        this.needsCluster = needsCluster;
    }

    /** Whether a record has failed for a reason that will fail others too. */
    boolean hasOutage() {
        return outage != null;
    }

    /** Gives the record one outcome, now or later, unless this throws: then it has none and was not sent. */
    void send(ProducerRecord<byte[], byte[]> record, String source, long line, Checkpoint.@Nullable Line followed)
            throws InterruptedException {
        Outage known = outage;
        if (known != null && System.nanoTime() - known.sinceNanos() < OUTAGE_NANOS) {
            failures.ofRecord(new InputLine(source, line), known.cause(), record);
            if (followed != null) followed.end(false);
            return;
        }
        RecordCallback outcome = new RecordCallback(source, line, followed, failures.areKept() ? record : null);
        if (outcome.heldBytes > 0) heldBytesBudget.acquire(outcome.heldBytes);
        try {
            if (!record.topic().equals(latestTopic)) awaitMetadata(record.topic());
            CompletableFuture<RecordMetadata> future = producer.send(record, outcome);
            if (oneAtATime) await(future);
        } catch (InterruptException e) {
            interrupted = true;
        } catch (SluiceException | IllegalStateException | IllegalArgumentException refused) {
            outcome.fail(refused);
        }
        if (interrupted) throw new InterruptedException();
    }

    /** Finds a wrong address or topic within {@code max.block.ms}, before a whole buffer of records waits for it. */
    private void awaitMetadata(String topic) {
        if (needsCluster && !knownTopics.contains(topic)) {
            producer.partitionsFor(topic);
            knownTopics.add(topic);
        }
        latestTopic = topic;
    }

    private static void await(CompletableFuture<RecordMetadata> future) {
        try {
            future.get();
        } catch (ExecutionException ignored) {
            // The callback has filed it.
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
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

    private final class RecordCallback implements Callback {
        private final String source;
        private final long line;
        private final Checkpoint.@Nullable Line followed;
        private final @Nullable ProducerRecord<byte[], byte[]> held;
        private final int heldBytes;

        RecordCallback(
                String source,
                long line,
                Checkpoint.@Nullable Line followed,
                @Nullable ProducerRecord<byte[], byte[]> held) {
            this.source = source;
            this.line = line;
            this.followed = followed;
            this.held = held;
            this.heldBytes = held == null ? 0 : heapBytesOf(held);
        }

        @Override
        public void onCompletion(RecordMetadata metadata, @Nullable Exception failure) {
            if (failure == null) {
                acknowledgements.add(metadata);
                if (followed != null) followed.end(true);
                if (heldBytes > 0) heldBytesBudget.release(heldBytes);
            } else if (failure instanceof DeliveryException refusal && refusal.reason() == Reason.INTERRUPTED) {
                interrupted = true; // a refusal is told on the sending thread
            } else {
                fail(failure);
            }
        }

        void fail(Exception failure) {
            InputLine place = new InputLine(source, line);
            FailureCause cause = FailureCause.of(failure);
            failures.ofRecord(place, cause, held);
            if (followed != null) followed.end(failures.areKept() && !cause.affectsOthers());
            if (cause.affectsOthers()) {
                outage =
                        new Outage(FailureCause.notSent("not tried, after the failure of " + place), System.nanoTime());
            }
            heldBytesBudget.release(heldBytes);
        }
    }
}
