package io.sluice.producer.internal.spool;

import io.sluice.idempotence.internal.sequence.PartitionSequencer;
import io.sluice.idempotence.internal.sequence.SpoolPolicy;
import io.sluice.producer.DeadLetter;
import io.sluice.producer.Reason;
import io.sluice.producer.SluiceException;
import io.sluice.producer.TopicPartition;
import io.sluice.producer.internal.completion.RecordFailure;
import io.sluice.producer.internal.metadata.Broker;
import io.sluice.producer.internal.metadata.TopicMetadata;
import io.sluice.producer.internal.network.Backoff;
import io.sluice.producer.internal.sender.PartitionState;
import io.sluice.spool.internal.format.Entry.Cursor;
import io.sluice.spool.internal.format.Entry.Records;
import io.sluice.spool.internal.format.PartitionKey;
import io.sluice.spool.internal.log.EncodedBatch;
import io.sluice.spool.internal.log.QueueSize;
import io.sluice.spool.internal.log.Rejection;
import io.sluice.spool.internal.log.Spool;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A partition whose batches come from the spool. A batch is loaded, numbered, and sent once the disk has its numbers. Nothing
 * is loaded or numbered until the leader is connected, so an outage costs no memory and puts nothing in doubt.
 *
 * <p>Its records never expire, and trouble in the cluster only makes them wait. Those that a broker refuses for good go to the
 * dead-letter file.
 */
final class SpooledPartition extends PartitionState<SpooledBatch> {
    /** A broker forgets a producer once the timestamps of its last batch are this old, unless it is set otherwise. */
    private static final long PRODUCER_EXPIRY_MILLIS = TimeUnit.DAYS.toMillis(1);

    final PartitionKey key;
    final SpoolWindow window;
    QueueSize backlog;

    private final SpoolContext spool;
    private final BatchLoader loader;
    private long lastAcknowledgedMillis = Long.MAX_VALUE;
    private long lastSentNanos;
    private boolean isWritingDeadLetters;

    SpooledPartition(TopicMetadata topic, QueueSize backlog, Cursor cursor, boolean mayBeStale, SpoolContext spool) {
        super(topic, new TopicPartition(topic.name(), backlog.key().partition()));
        this.key = backlog.key();
        this.backlog = backlog;
        this.spool = spool;
        var policy = new SpoolPolicy<SpooledBatch>(() -> topic.hasFollowers(number()), this::countAsDuplicate);
        this.window = new SpoolWindow(
                cursor,
                mayBeStale,
                spool.rules(),
                policy,
                batch -> spool.events().onDelivered(key, batch));
        this.loader = new BatchLoader(this, window, sizing(), spool);
    }

    /** Offers a batch that has just been stored. Returns whether it is kept, and so never has to be read back. */
    boolean offer(Records entry, EncodedBatch batch, Runnable unpin) {
        Broker leader = spool.brokers().broker(leaderId());
        return leader != null && isConnected(leader) && lastError == null && loader.keep(entry, batch, leader, unpin);
    }

    boolean isIdle() {
        return isEmpty() && window.isAllStored();
    }

    @Override
    protected PartitionSequencer<SpooledBatch> sequencer() {
        return window.sequencer;
    }

    @Override
    protected boolean isEmpty() {
        return window.settled() >= backlog.end();
    }

    @Override
    protected boolean hasMoreToSend() {
        return window.end() < backlog.end() || !sequencer().allInFlight();
    }

    @Override
    protected Holdings holdings(long nowNanos) {
        long ageNanos = backlog.records() == 0 ? 0 : spool.ageNanos(backlog.oldestMillis());
        return new Holdings(backlog.records(), backlog.bytes(), ageNanos, false);
    }

    @Override
    protected void beforeVisit(long nowNanos) {
        checkTopicId(nowNanos);
        window.removeSettled();
        SpooledBatch failed = window.failedHead();
        if (failed != null && !isWritingDeadLetters) {
            isWritingDeadLetters = true;
            spool.orders().add(deadLettersOf(failed));
        }
        if (!isEmpty() && topic.partitionCount() > 0 && number() >= topic.partitionCount()) {
            waitFor(new SluiceException("the topic has no partition " + number()), nowNanos);
        }
    }

    @Override
    protected WaitReason nextBatchWait(@Nullable Broker leader, long nowNanos) {
        if (window.failedHead() != null) {
            return WaitReason.DISK;
        }
        if (!sequencer().mayNumber() && !sequencer().anyInDoubt()) {
            return sequencer().inFlight() == 0 ? WaitReason.PERMISSION : WaitReason.PROGRESS;
        }
        if (!isConnected(Objects.requireNonNull(leader))) {
            return WaitReason
                    .READY_TO_SEND; // the Dispatcher connects, finds no batch, and has the partition visited again
        }
        sequencer().numberAhead();
        loader.readAhead(leader);
        return nextSendable() != null
                ? WaitReason.READY_TO_SEND
                : sequencer().inFlight() > 0 ? WaitReason.PROGRESS : WaitReason.DISK;
    }

    @Override
    protected void afterVisit(WaitReason filedUnder, @Nullable Broker leader) {
        boolean isStalled =
                filedUnder == WaitReason.BACKOFF || filedUnder == WaitReason.NOTHING || window.failedHead() != null;
        if (isStalled || leader == null || !isConnected(leader)) {
            window.batches().forEach(SpooledBatch::unload);
        }
        if (window.updateCursor()) {
            spool.orders().storeCursorOf(this);
        }
    }

    @Override
    protected @Nullable SpooledBatch takeNext(long nowNanos) {
        SpooledBatch batch = nextSendable();
        lastSentNanos = nowNanos;
        if (batch != null && batch.isInDoubt()) {
            long oldestMillis = Math.min(lastAcknowledgedMillis, batch.maxTimestampMillis());
            if (oldestMillis < spool.clock().currentTimeMillis() - PRODUCER_EXPIRY_MILLIS) {
                countAsDuplicate(batch);
            }
        }
        return batch;
    }

    @Override
    protected void split(SpooledBatch batch, int wishedParts) {
        if (batch.isInDoubt()) {
            window.splitOffProbe(batch);
            return;
        }
        long records = batch.recordCount();
        long count = Math.min(wishedParts, records);
        List<SpooledBatch> parts = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            parts.add(batch.part((int) (records * i / count), (int) (records * (i + 1) / count)));
        }
        window.replace(batch, parts);
    }

    /** A batch is a run of positions, so it is cut wherever good and bad records meet. */
    @Override
    protected void dropRecords(SpooledBatch batch, Map<Integer, RecordFailure> refusals, long nowNanos) {
        if (batch.isInDoubt()) {
            window.splitOffProbe(batch);
            return;
        }
        List<SpooledBatch> parts = new ArrayList<>();
        for (int from = 0, to = 1; to <= batch.recordCount(); to++) {
            if (to == batch.recordCount() || refusals.containsKey(to) != refusals.containsKey(from)) {
                SpooledBatch part = batch.part(from, to);
                part.rejections = IntStream.range(from, to)
                        .filter(refusals::containsKey)
                        .mapToObj(index -> rejection(Objects.requireNonNull(refusals.get(index)), batch))
                        .toList();
                parts.add(part);
                from = to;
            }
        }
        window.replace(batch, parts);
        parts.stream().filter(part -> !part.rejections.isEmpty()).forEach(sequencer()::giveUp);
    }

    @Override
    protected void succeed(SpooledBatch batch, long baseOffset, long appendTimeMillis, long nowNanos) {
        batch.baseOffset = baseOffset;
        lastAcknowledgedMillis = batch.maxTimestampMillis();
        loader.onAnswered(nowNanos - lastSentNanos);
        spool.metadata().touch(topic, nowNanos);
    }

    @Override
    protected void fail(SpooledBatch batch, RecordFailure failure, long nowNanos) {
        batch.rejections = Collections.nCopies(batch.recordCount(), rejection(failure, batch));
    }

    @Override
    protected void onObstacle(RecordFailure failure, long nowNanos) {
        if (!isEmpty()) {
            waitFor(new SluiceException(failure.explanation(), failure.cause()), nowNanos);
            super.backOff(nowNanos);
        }
    }

    /** Whatever is spooled stays so. */
    @Override
    protected void stop(RecordFailure failure, long nowNanos) {
        window.removeSettled();
    }

    @Override
    protected Backoff newBackoff() {
        return spool.backoffs().get();
    }

    /** One failure is everyday life, such as a leader that moves, so only the later ones are logged. */
    @Override
    protected void backOff(long nowNanos) {
        if (lastError != null && hasFailedBefore()) {
            waitFor(lastError, nowNanos);
        }
        super.backOff(nowNanos);
    }

    private @Nullable SpooledBatch nextSendable() {
        SpooledBatch next = window.failedHead() == null ? sequencer().next() : null;
        return next != null && next.isLoaded() && window.isStored(next) ? next : null;
    }

    /** The id is stored, so this also notices a topic that was made again while no producer ran. */
    private void checkTopicId(long nowNanos) {
        if (topic.id().equals(window.topicId) || topic.id().equals(Cursor.NO_TOPIC_ID)) {
            return;
        }
        if (!window.topicId.equals(Cursor.NO_TOPIC_ID)) {
            spool.reporter().onTopicReplaced(key.topic(), nowNanos);
            numbering().onLogReplaced(spool.rules().mode());
            window.policy.onGap();
        }
        window.topicId = topic.id();
    }

    private DiskWork.Task deadLettersOf(SpooledBatch batch) {
        List<Rejection> rejections = batch.rejections;
        long first = batch.end() - rejections.size();
        return (disk, appended) -> {
            List<DeadLetter> letters = new ArrayList<>();
            Spool.DeadLettered written =
                    disk.writeDeadLetters(key, first, rejections, spool.events().copyingInto(letters, key));
            return nowNanos -> {
                if (written.records() > 0) spool.events().onDeadLetters(letters);
                onDeadLetters(batch, written.end() - first, written.records(), nowNanos);
            };
        };
    }

    /** Hears that so many positions are dealt with. The file has fewer records if damage has taken some. */
    private void onDeadLetters(SpooledBatch batch, long positions, int records, long nowNanos) {
        List<Rejection> rejections = batch.rejections;
        if (positions == 0) {
            spool.orders().addOnceRoomIsFreed(deadLettersOf(batch));
            waitFor(
                    new SluiceException("there is no room for " + Spool.DEAD_LETTER_FILE + " to grow; move it away"),
                    nowNanos);
            return;
        }
        if (records > 0) {
            spool.reporter().onDeadLetters(key, records, rejections.get(0), nowNanos);
        }
        for (Rejection written : rejections.subList(0, records)) {
            spool.metrics().topic(key.topic()).failed(Reason.valueOf(written.reason()), 1, nowNanos);
        }
        batch.rejections = rejections.subList((int) Math.min(positions, rejections.size()), rejections.size());
        isWritingDeadLetters = false;
        lastError = null;
        spool.scheduler().visit(this, nowNanos);
    }

    private void waitFor(Throwable cause, long nowNanos) {
        lastError = cause;
        spool.reporter().onWaiting(key.topic(), String.valueOf(cause.getMessage()), nowNanos);
    }

    private void countAsDuplicate(SpooledBatch batch) {
        if (!batch.isCountedAsDuplicate) {
            batch.isCountedAsDuplicate = true;
            spool.reporter()
                    .onPossibleDuplicates(
                            key, batch.recordCount(), spool.clock().nanoTime());
        }
    }

    private static Rejection rejection(RecordFailure failure, SpooledBatch batch) {
        return new Rejection(failure.reason().name(), batch.mayBeInLog(), failure.explanation());
    }
}
