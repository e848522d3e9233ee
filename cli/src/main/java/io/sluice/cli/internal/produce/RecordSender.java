package io.sluice.cli.internal.produce;

import io.sluice.cli.internal.input.ParsedRecord;
import io.sluice.producer.InterruptException;
import io.sluice.producer.Producer;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.RecordMetadata;
import io.sluice.producer.SluiceException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * Hands records to the producer: through their topic's writer where it can, and else through {@code send}. Both append to
 * the same batches, so the order holds. Reading thread only.
 */
final class RecordSender {
    /** Envelopes may name any number of topics. Those after so many go through {@code send}. */
    private static final int MAX_WRITERS = 16;

    /** Most runs have one topic, so its ring has room for more lines of 60 bytes than the default buffer holds. */
    private static final int FIRST_RING_SIZE = 1 << 17;

    private static final int OTHER_RING_SIZE = 1 << 12;

    private final Producer<byte[], byte[]> producer;
    private final Outcomes outcomes;
    private final SendMode mode;
    private final boolean needsCluster;
    private final Set<String> knownTopics = new HashSet<>();
    private final Map<String, TopicWriter> writers = new HashMap<>();
    private @Nullable String latestTopic;
    private @Nullable TopicWriter latestWriter;

    RecordSender(Producer<byte[], byte[]> producer, Outcomes outcomes, SendMode mode, boolean needsCluster) {
        this.producer = producer;
        this.outcomes = outcomes;
        this.mode = mode;
        this.needsCluster = needsCluster;
    }

    /** Whether a record has failed for a reason that will fail others too. */
    boolean hasOutage() {
        return outcomes.hasOutage();
    }

    /** Gives the record one outcome, now or later, unless this throws: then it has none and was not sent. */
    void send(ParsedRecord record, String source, long line, Checkpoint.@Nullable Line followed)
            throws InterruptedException {
        if (outcomes.failIfInOutage(record, source, line, followed)) return;
        RuntimeException refusal = record.topic().equals(latestTopic) ? null : turnTo(record.topic());
        ProducerRecord<byte[], byte[]> copy = outcomes.needsCopies() ? record.copy() : null;
        // When the writer's ring is full, the record goes through send, where buffer.memory bounds what is held for it.
        // A record with a copy for --failed stays with the writer, so that failures are kept in order. Copies have a
        // limit of their own.
        TopicWriter writer = latestWriter != null && (copy != null || latestWriter.hasRoom()) ? latestWriter : null;
        SentLine sent = writer != null ? writer.nextLine() : new SentLine();
        sent.source = source;
        sent.line = line;
        sent.followed = followed;
        outcomes.hold(sent, copy);
        try {
            if (refusal != null) {
                outcomes.fail(sent, refusal);
            } else if (writer != null) {
                writer.write(record, sent);
            } else {
                send(copy != null ? copy : record.copy(), sent);
            }
        } catch (InterruptException e) {
            throw new InterruptedException();
        } catch (SluiceException | IllegalStateException | IllegalArgumentException refused) {
            outcomes.fail(sent, refused);
        }
        if (outcomes.wasInterrupted()) throw new InterruptedException();
    }

    /**
     * Finds a wrong address or topic within {@code max.block.ms}, before a whole buffer of records waits for it.
     *
     * @return why the topic cannot be used, or null
     */
    private @Nullable RuntimeException turnTo(String topic) throws InterruptedException {
        latestTopic = null;
        latestWriter = null;
        try {
            if (needsCluster && !knownTopics.contains(topic)) {
                producer.partitionsFor(topic);
                knownTopics.add(topic);
            }
            latestWriter = writerFor(topic);
            latestTopic = topic;
            return null;
        } catch (InterruptException e) {
            throw new InterruptedException();
        } catch (SluiceException | IllegalStateException | IllegalArgumentException refused) {
            return refused;
        }
    }

    private @Nullable TopicWriter writerFor(String topic) {
        if (mode == SendMode.WRITE && writers.size() < MAX_WRITERS && !writers.containsKey(topic)) {
            int ringSize = writers.isEmpty() ? FIRST_RING_SIZE : OTHER_RING_SIZE;
            writers.put(topic, new TopicWriter(producer, topic, ringSize, outcomes));
        }
        return writers.get(topic);
    }

    private void send(ProducerRecord<byte[], byte[]> record, SentLine sent) {
        CompletableFuture<RecordMetadata> future = producer.send(record, outcomes.callbackFor(sent));
        if (mode != SendMode.SEND_AND_WAIT) return;
        try {
            future.get();
        } catch (ExecutionException ignored) {
            // The callback has already recorded the failure.
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
