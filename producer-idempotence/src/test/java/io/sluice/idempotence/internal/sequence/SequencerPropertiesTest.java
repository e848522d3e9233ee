package io.sluice.idempotence.internal.sequence;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.idempotence.internal.sequence.SequencingRules.Mode;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** A sequencer against a log with Kafka's sequence rules, over a connection that does its worst. */
class SequencerPropertiesTest {
    private static final int SEEDS = Integer.getInteger("sluice.sequencer.seeds", 5_000);
    private static final int STORMY_STEPS = 200;

    @Test
    void whateverHappensOutcomesTellTheTruthAboutTheLog() {
        Set<Verdict> seen = new HashSet<>();
        for (int seed = 0; seed < SEEDS; seed++) {
            try {
                new Run(seed, seen).play();
            } catch (AssertionError broken) {
                throw new AssertionError("Seed " + seed + ": " + broken.getMessage(), broken);
            }
        }
        assertThat(seen)
                .containsAll(List.of(Verdict.values()).stream()
                        .filter(verdict -> verdict != Verdict.FAIL_PRODUCER)
                        .toList());
    }

    /** What was on the wire, which stays the same whatever becomes of its batch. */
    private record Attempt(Records batch, short epoch, int sequence) {}

    private record Written(int sequence, int count, int offset) {}

    private static final class Log {
        final List<Integer> records = new ArrayList<>();
        private final Deque<Written> lastFive = new ArrayDeque<>();
        /** Whether a batch is too large or holds a bad record does not depend on when it arrives. */
        final Set<Records> invalid = new HashSet<>();

        private short epoch = -1;

        Answer append(Attempt attempt) {
            int count = attempt.batch().recordCount();
            if (invalid.contains(attempt.batch())) return refusal(ErrorCode.MESSAGE_TOO_LARGE, 0);
            if (attempt.epoch() < epoch) return refusal(ErrorCode.INVALID_PRODUCER_EPOCH, 0);
            boolean sameEpoch = attempt.epoch() == epoch;
            for (Written written : lastFive) {
                if (sameEpoch && written.sequence() == attempt.sequence() && written.count() == count) {
                    return success(written);
                }
            }
            int expected = sameEpoch
                    ? lastFive.getLast().sequence() + lastFive.getLast().count()
                    : 0;
            if (epoch >= 0 && attempt.sequence() != expected) return refusal(ErrorCode.OUT_OF_ORDER_SEQUENCE_NUMBER, 0);
            if (!sameEpoch) lastFive.clear();
            if (lastFive.size() == 5) lastFive.removeFirst();
            epoch = attempt.epoch();
            lastFive.add(new Written(attempt.sequence(), count, records.size()));
            records.addAll(attempt.batch().numbers());
            return success(lastFive.getLast());
        }

        private static Answer success(Written written) {
            return new Answer(ErrorCode.NONE, (short) 12, written.offset(), 0, 0);
        }
    }

    private static Answer refusal(ErrorCode error, int namedRecords) {
        return new Answer(error, (short) 12, -1, 0, namedRecords);
    }

    private static final class Run {
        private final Random random;
        private final Set<Verdict> seen;
        private final PartitionSequencer<Records> sequencer;
        private final Log log = new Log();
        private final Deque<Attempt> connection = new ArrayDeque<>();
        private final List<Attempt> abandoned = new ArrayList<>();
        private final Map<Integer, Long> acknowledgedOffsets = new HashMap<>();
        private final Set<Integer> notWritten = new HashSet<>();

        /** Whether nothing fails for good, in which case everything must arrive. */
        private final boolean mild;

        private int admitted;
        private int reportedUpTo;

        Run(int seed, Set<Verdict> seen) {
            this.random = new Random(seed);
            this.seen = seen;
            this.mild = seed % 3 == 0;
            int retries = seed % 3 == 1 ? 3 : Integer.MAX_VALUE;
            sequencer = new PartitionSequencer<>(
                    new SequencingRules(
                            Mode.IDEMPOTENT, 1 + random.nextInt(5), retries, false, () -> new ProducerId(7, (short) 0)),
                    new Numbering(),
                    new MemoryPolicy<>());
        }

        void play() {
            for (int step = 0; step < STORMY_STEPS; step++) {
                takeStormyStep();
                report();
            }
            for (int step = 0; !sequencer.batches().isEmpty(); step++) {
                assertThat(step).as("steps to finish in calm weather").isLessThan(1_000);
                send();
                if (!connection.isEmpty()) answer(log::append);
                report();
            }
            abandoned.forEach(log::append);

            assertThat(log.records).as("the log").isSorted().doesNotHaveDuplicates();
            assertThat(log.records.stream().filter(notWritten::contains))
                    .as("NOT_WRITTEN records in the log")
                    .isEmpty();
            assertThat(acknowledgedOffsets.entrySet())
                    .allMatch(entry -> log.records.indexOf(entry.getKey()) == entry.getValue());
            if (mild) assertThat(acknowledgedOffsets).hasSize(admitted);
        }

        private void takeStormyStep() {
            int roll = random.nextInt(100);
            if (roll < 50) {
                sequencer.restartSequenceIfDue();
                if (sequencer.hasRoom()) admit();
                send();
            } else if (roll < 54) {
                dropConnection();
            } else if (roll < 58) {
                if (!abandoned.isEmpty()) log.append(abandoned.remove(random.nextInt(abandoned.size())));
            } else if (roll < 60) {
                if (!mild && !sequencer.batches().isEmpty()) {
                    sequencer.giveUp(sequencer.batches().get(0));
                }
            } else if (!connection.isEmpty()) {
                answer(this::stormyAnswer);
            }
        }

        private Answer stormyAnswer(Attempt attempt) {
            return switch (random.nextInt(mild ? 4 : 0, 24)) {
                case 0 -> refuseForGood(attempt, refusal(ErrorCode.INVALID_RECORD, random.nextInt(2)));
                case 1 -> refuseForGood(attempt, refusal(ErrorCode.MESSAGE_TOO_LARGE, 0));
                case 2 -> refusal(ErrorCode.TOPIC_AUTHORIZATION_FAILED, 0);
                case 3 -> maybeAppendThen(attempt, ErrorCode.UNKNOWN_SERVER_ERROR);
                case 4, 5 -> refusal(ErrorCode.NOT_ENOUGH_REPLICAS, 0);
                case 6, 7 -> maybeAppendThen(attempt, ErrorCode.REQUEST_TIMED_OUT);
                case 8 -> maybeAppendThen(attempt, ErrorCode.NOT_LEADER_OR_FOLLOWER);
                default -> log.append(attempt);
            };
        }

        /** The topic's rules may have changed since an earlier attempt. If that is still on its way, it may get in. */
        private Answer refuseForGood(Attempt attempt, Answer refusal) {
            if (attempt.batch().recordCount() == 1) log.invalid.add(attempt.batch());
            return refusal;
        }

        private Answer maybeAppendThen(Attempt attempt, ErrorCode error) {
            if (random.nextBoolean()) log.append(attempt);
            return refusal(error, 0);
        }

        private void admit() {
            Records batch = new Records(admitted, 1 + random.nextInt(4));
            admitted += batch.recordCount();
            sequencer.admit(batch);
        }

        private void send() {
            sequencer.restartSequenceIfDue();
            Records batch = sequencer.next();
            if (batch != null) {
                sequencer.onSending(batch, random.nextInt(20) == 0);
                connection.add(new Attempt(batch, batch.producerId().epoch(), batch.baseSequence()));
            }
        }

        private void dropConnection() {
            for (Attempt attempt = connection.poll(); attempt != null; attempt = connection.poll()) {
                boolean anyByteSent = !connection.isEmpty() || random.nextBoolean();
                if (anyByteSent) abandoned.add(attempt);
                seen.add(sequencer.onUnanswered(attempt.batch(), anyByteSent));
            }
        }

        private void answer(Function<Attempt, Answer> broker) {
            Attempt attempt = connection.remove();
            Records batch = attempt.batch();
            Answer answer = broker.apply(attempt);
            Verdict verdict = sequencer.onAnswer(batch, answer);
            seen.add(verdict);
            if (verdict == Verdict.ACKNOWLEDGE) {
                batch.numbers()
                        .forEach(record -> acknowledgedOffsets.put(record, answer.baseOffset() + record - batch.first));
            } else if (verdict == Verdict.SPLIT_TO_FIT || verdict == Verdict.BISECT) {
                sequencer.replace(batch, batch.halves());
            } else if (verdict == Verdict.DROP_NAMED_RECORDS) {
                if (!batch.wasEverInDoubt()) notWritten.add(batch.first);
                sequencer.replace(batch, List.of(new Records(batch.first + 1, batch.recordCount() - 1)));
            }
        }

        private void report() {
            for (Records batch : sequencer.takeSettled()) {
                assertThat(batch.first).as("outcomes come in order").isGreaterThanOrEqualTo(reportedUpTo);
                reportedUpTo = batch.first + batch.recordCount();
                if (!acknowledgedOffsets.containsKey(batch.first) && !batch.wasEverInDoubt()) {
                    notWritten.addAll(batch.numbers());
                }
            }
        }
    }
}
