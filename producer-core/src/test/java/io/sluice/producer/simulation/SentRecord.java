package io.sluice.producer.simulation;

import io.sluice.broker.internal.cluster.Partition;
import io.sluice.producer.Delivery;
import io.sluice.producer.DeliveryException;
import io.sluice.producer.RecordMetadata;
import io.sluice.protocol.internal.record.RecordBatch;
import io.sluice.protocol.internal.record.RecordCursor;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One record: what was sent, what the application was told, and where the brokers put it. */
final class SentRecord {
    /**
     * One append of the record by a leader.
     *
     * @param kept false if an election cut it off the log
     * @param committed whether a {@code read_committed} reader gets it
     */
    record Copy(Partition partition, long offset, boolean kept, boolean committed) {}

    /** Counts up in the order of sending. The value begins with it. */
    final int number;

    final int instance;
    final Wiretap wiretap;
    final Scenario.Topic topic;
    final long sentNanos;
    final List<Copy> copies = new ArrayList<>(1);

    @Nullable
    Integer partition;

    byte @Nullable [] key;
    byte[] value;
    byte @Nullable [] header;
    long timestamp;

    /** It breaks a rule of the topic or the producer. */
    boolean isBad;

    /** Nothing that happens in this run is an excuse for it to fail. */
    boolean mustSucceed;

    TransactionHistory.@Nullable Entry transaction;

    /** How often the application had resumed the topic when it sent this. */
    int resumesBefore;

    @Nullable
    CompletableFuture<RecordMetadata> future;

    boolean accepted;
    boolean viaWriter;

    /** The call threw, or a writer had no room. To the producer it is as if there had been no such record. */
    boolean handedBack;

    int callbacks;
    int callbackPosition;
    long decidedNanos;
    long calledBackNanos;

    @Nullable
    RecordMetadata metadata;

    @Nullable
    DeliveryException failure;

    SentRecord(int number, SimulatedProducer producer, Scenario.Topic topic, long sentNanos) {
        this.number = number;
        this.instance = producer.instance;
        this.wiretap = producer.wiretap();
        this.topic = topic;
        this.sentNanos = sentNanos;
    }

    static int numberOf(byte[] value) {
        return ByteBuffer.wrap(value).getInt();
    }

    static List<Integer> numbersIn(RecordBatch batch) {
        List<Integer> numbers = new ArrayList<>();
        for (RecordCursor cursor = batch.records(1 << 20); cursor.next(); ) numbers.add(numberOf(cursor.value()));
        return numbers;
    }

    /** For a call that returns no future of the outcome. It may have been told already. */
    void makeOwnFuture() {
        future = new CompletableFuture<>();
        if (callbacks > 0) completeOwnFuture();
    }

    void completeOwnFuture() {
        if (future == null) return;
        if (failure == null) {
            future.complete(metadata);
        } else {
            future.completeExceptionally(failure);
        }
    }

    boolean isAcknowledged() {
        return callbacks > 0 && failure == null;
    }

    boolean failedAs(Delivery delivery) {
        return failure != null && failure.delivery() == delivery;
    }

    List<Attempt> attempts() {
        return wiretap.attemptsOf(number);
    }

    boolean wasInDoubt() {
        return attempts().stream().anyMatch(Attempt::leftDoubt);
    }

    /** Whether it took up a sequence number under the producer id and epoch of that batch. */
    boolean wasSentUnder(Attempt batch) {
        return attempts().stream().anyMatch(own -> own.producerId == batch.producerId && own.epoch == batch.epoch);
    }

    List<Copy> keptCopies() {
        List<Copy> kept = new ArrayList<>(copies);
        kept.removeIf(copy -> !copy.kept());
        return kept;
    }

    @Override
    public String toString() {
        String outcome =
                callbacks == 0 ? "no outcome" : failure == null ? "acknowledged " + metadata : failure.getMessage();
        return "record " + number + " [" + outcome + "] " + copies;
    }
}
