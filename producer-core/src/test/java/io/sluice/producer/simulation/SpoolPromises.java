package io.sluice.producer.simulation;

import static io.sluice.producer.simulation.Dice.MILLISECOND;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonParser;
import com.grack.nanojson.JsonParserException;
import io.sluice.broker.internal.cluster.Partition;
import io.sluice.producer.Delivery;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/** Checks promise 11, and allows no more than its stated limits do. */
final class SpoolPromises {
    static final String CURSORS_MAY_BE_STALE = "crash: power was lost under periodic";

    /** Under {@code periodic}, a process that lives this long after a write has synced it. */
    private static final long SYNCED_WITHIN_NANOS = 1300 * MILLISECOND;

    private final World world;
    private final History history;
    private final boolean syncsAlways;
    private final Set<Integer> mayBeLost = new HashSet<>();

    /** By record, whether the file says that it may have been written. */
    private final Map<Integer, Boolean> deadLetters = new HashMap<>();

    /** Sent before a power loss under {@code periodic}, from a segment whose records were not all settled on disk. */
    private final Set<Integer> mayBeRepeated = new HashSet<>();

    private final Map<Integer, Attempt> lastAttempts = new HashMap<>();
    private long syncedUpToNanos = -1;
    private long countedDuplicates;
    private boolean lostPower;

    SpoolPromises(World world, History history, boolean syncsAlways) {
        this.world = world;
        this.history = history;
        this.syncsAlways = syncsAlways;
    }

    void onProcessEnded(@Nullable SimulatedProducer producer, long startedNanos) {
        if (producer == null) return;
        Promises.require(
                lostPower || !producer.foundDamage(), "Damage was reported where there can be none", producer.instance);
        for (Attempt attempt : producer.wiretap().attempts) {
            attempt.records.forEach(record -> lastAttempts.put(record, attempt));
        }
        countedDuplicates += producer.possibleDuplicates();
        long surelySyncedNanos = world.nanoTime() - SYNCED_WITHIN_NANOS;
        if (surelySyncedNanos > startedNanos && !world.events.contains("disk: a sync failed")) {
            syncedUpToNanos = surelySyncedNanos;
        }
    }

    void onPowerLost(Collection<Set<Integer>> recordsBySegment) {
        lostPower = true;
        if (syncsAlways) return;
        world.note(CURSORS_MAY_BE_STALE);
        for (Set<Integer> segment : recordsBySegment) {
            if (!segment.stream().allMatch(this::wasSettledBeforeTheLastSync)) {
                segment.stream().filter(lastAttempts::containsKey).forEach(mayBeRepeated::add);
            }
        }
        for (SentRecord sent : history.records) {
            if (sent.callbacks == 0 || sent.calledBackNanos > syncedUpToNanos) mayBeLost.add(sent.number);
            else world.events.add("spool: a power loss came after a sync");
        }
    }

    void onDamagedFile(String file) {
        world.note("spool: a segment was set aside");
        Promises.require(lostPower, "Damage was found where there can be none", file);
    }

    /** A power loss can spoil lines that were not synced. Their records are then still in the spool. */
    void onDeadLetters(byte[] file) {
        for (String line : new String(file, UTF_8).lines().toList()) {
            try {
                JsonObject letter = JsonParser.object().from(line);
                String payload = letter.getString("payload");
                byte[] value = letter.has("encoding") ? Base64.getDecoder().decode(payload) : payload.getBytes(UTF_8);
                int number = SentRecord.numberOf(value);
                if (!Arrays.equals(value, history.records.get(number).value)) throw new IllegalArgumentException();
                deadLetters.merge(number, letter.getString("delivery").equals("MAYBE_WRITTEN"), Boolean::logicalOr);
                world.events.add("spool: a dead letter, " + letter.getString("delivery"));
            } catch (JsonParserException | RuntimeException spoilt) {
                Promises.require(lostPower, "A dead letter is spoilt", line);
            }
        }
    }

    void check() {
        Map<Partition, NavigableMap<Long, SentRecord>> firstCopies = new HashMap<>();
        int duplicated = 0;
        for (SentRecord sent : history.records) {
            List<SentRecord.Copy> copies = sent.keptCopies();
            boolean brokerRemembers = world.logs.keptProducerState(sent.topic);
            checkOutcome(sent, copies);
            if (copies.size() > 1) world.note("log: a duplicate");
            if (copies.size() > 1 && brokerRemembers) {

                Promises.require(
                        mayBeRepeated.contains(sent.number) || hadNoProof(sent), "Promise 11: written twice", sent);
                Promises.require(++duplicated <= countedDuplicates, "Promise 11: a duplicate was not counted", sent);
                world.note("log: a counted duplicate");
            }
            // A request of the process that died can still arrive, with records that the spool has lost.
            if (!copies.isEmpty() && brokerRemembers && !mayBeLost.contains(sent.number)) {
                SentRecord.Copy first = copies.get(0);
                firstCopies
                        .computeIfAbsent(first.partition(), partition -> new TreeMap<>())
                        .put(first.offset(), sent);
                checkPartition(sent, first.partition());
            }
        }
        for (NavigableMap<Long, SentRecord> log : firstCopies.values()) {
            int before = -1;
            for (SentRecord sent : log.values()) {
                Promises.require(sent.number > before, "Promise 11: out of order, after record " + before, sent);
                before = sent.number;
            }
        }
    }

    private void checkOutcome(SentRecord sent, List<SentRecord.Copy> copies) {
        Boolean mayBeWritten = deadLetters.get(sent.number);
        Promises.require(sent.callbacks <= 1, "Promise 1: two outcomes", sent);
        if (sent.isAcknowledged()) {
            Promises.require(sent.metadata.offset() == -1, "A spooled record has an offset", sent);
            boolean isKept = !copies.isEmpty() || mayBeWritten != null;
            Promises.require(isKept || mayBeLost.contains(sent.number), "Promise 11: lost", sent);
            if (!isKept) world.note("spool: a power loss took a record under periodic");
        } else if (sent.failedAs(Delivery.NOT_WRITTEN)) {
            Promises.require(sent.copies.isEmpty() && mayBeWritten == null, "Promise 3: NOT_WRITTEN, yet kept", sent);
        } else if (sent.callbacks == 0 && !copies.isEmpty()) {
            world.note("spool: a record with no outcome was delivered");
        }
        if (mayBeWritten != null) {
            Promises.require(sent.isBad, "A good record is in the dead-letter file", sent);
            Promises.require(mayBeWritten || copies.isEmpty(), "A dead letter says NOT_WRITTEN, and is wrong", sent);
        }
    }

    private void checkPartition(SentRecord sent, Partition partition) {
        if (sent.key == null || sent.partition != null || world.events.contains("fault: partition added")) return;
        int expected = Utils.toPositive(Utils.murmur2(sent.key)) % sent.topic.partitions();
        Promises.require(partition.index() == expected, "Promise 9: in the wrong partition", sent);
    }

    /** Once a topic's limit is below a batch in doubt, its broker may be unable to say whether it has that batch. */
    private boolean hadNoProof(SentRecord sent) {
        return world.logs.everHadLowerLimit(sent.topic);
    }

    private boolean wasSettledBeforeTheLastSync(int record) {
        Attempt last = lastAttempts.get(record);
        return last != null
                && last.answer == ErrorCode.NONE
                && last.sentNanos + world.scenario.requestTimeoutNanos() < syncedUpToNanos;
    }
}
