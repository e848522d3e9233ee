package io.sluice.idempotence.internal.sequence;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.idempotence.internal.sequence.SequencingRules.Mode;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PartitionSequencerTest implements ProducerIdSource {
    private ProducerId issued = new ProducerId(7, (short) 0);
    private PartitionSequencer<Records> sequencer = sequencer(Mode.IDEMPOTENT, 5, Integer.MAX_VALUE, false);

    @Override
    public ProducerId current() {
        return issued;
    }

    @Override
    public void retire(long id) {
        issued = null;
    }

    @Test
    void nothingGoesBeforeAnIdIsIssued() {
        issued = null;
        admit(1);
        assertThat(sendAll()).isEmpty();

        issued = new ProducerId(9, (short) 0);

        assertThat(sendAll()).containsExactly("9/0/0");
    }

    @Test
    void oneBatchGoesUntilTheFirstAcknowledgementAndThenFive() {
        List<Records> batches = admit(2, 3, 1, 1, 1, 1, 1);
        assertThat(sendAll()).containsExactly("7/0/0");

        answer(batches.get(0), ErrorCode.NONE);

        assertThat(sendAll()).containsExactly("7/0/2", "7/0/5", "7/0/6", "7/0/7", "7/0/8");
        assertThat(sequencer.hasRoom()).isFalse();
    }

    @Test
    void theWindowCountsFromTheOldestUnresolvedBatch() {
        List<Records> batches = pipelined(1, 1, 1, 1, 1, 1);
        answer(batches.get(0), ErrorCode.REQUEST_TIMED_OUT);
        batches.subList(1, 5).forEach(batch -> answer(batch, ErrorCode.NONE));

        assertThat(sendAll()).containsExactly("7/0/1");
        assertThat(sequencer.takeSettled()).as("outcomes wait their turn").isEmpty();
    }

    @Test
    void aRetryWaitsForTheAnswersBehindIt() {
        List<Records> batches = pipelined(1, 1);
        assertThat(answer(batches.get(0), ErrorCode.NOT_ENOUGH_REPLICAS)).isEqualTo(Verdict.RESEND);
        assertThat(sendAll()).isEmpty();

        assertThat(answer(batches.get(1), ErrorCode.OUT_OF_ORDER_SEQUENCE_NUMBER))
                .isEqualTo(Verdict.RESEND_IN_TURN);

        assertThat(sendAll()).containsExactly("7/0/1", "7/0/2");
    }

    @Test
    void aGapRaisesTheEpochAndGoesOneByOne() {
        List<Records> batches = pipelined(1, 1, 1);
        answer(batches.get(0), ErrorCode.INVALID_RECORD);
        batches.subList(1, 3).forEach(batch -> answer(batch, ErrorCode.OUT_OF_ORDER_SEQUENCE_NUMBER));

        assertThat(sendAll()).containsExactly("7/1/0");
    }

    @Test
    void aBatchInDoubtKeepsItsNumbersAndHoldsTheEpoch() {
        List<Records> batches = pipelined(1, 1);
        sequencer.giveUp(batches.get(0));
        assertThat(batches.get(0).isInDoubt()).isTrue();
        assertThat(sequencer.onUnanswered(batches.get(0), true)).isEqualTo(Verdict.IGNORE);
        sequencer.onUnanswered(batches.get(1), true);
        sequencer.takeSettled();
        admit(1);

        assertThat(sendAll()).containsExactly("7/0/2");
        assertThat(answer(batches.get(1), ErrorCode.OUT_OF_ORDER_SEQUENCE_NUMBER))
                .isEqualTo(Verdict.FAIL);
        assertThat(sendAll()).containsExactly("7/1/0");
    }

    @Test
    void aRequestOfWhichNoByteLeftIsNoAttempt() {
        Records batch = pipelined(1).get(0);

        sequencer.onUnanswered(batch, false);

        assertThat(batch.isInDoubt()).isFalse();
        assertThat(batch.attempts()).isZero();
    }

    @Test
    void aSplitKeepsItsSequenceRange() {
        List<Records> batches = pipelined(4, 1);
        assertThat(answer(batches.get(0), ErrorCode.MESSAGE_TOO_LARGE)).isEqualTo(Verdict.SPLIT_TO_FIT);
        answer(batches.get(1), ErrorCode.OUT_OF_ORDER_SEQUENCE_NUMBER);

        sequencer.replace(batches.get(0), batches.get(0).halves());

        assertThat(sendAll()).containsExactly("7/0/1", "7/0/3", "7/0/5");
    }

    @Test
    void thePartsOfABatchInDoubtGoOneByOneUntilOneIsAcknowledged() {
        Records whole = pipelined(8).get(0);
        sequencer.onUnanswered(whole, true);
        assertThat(sequencer.maySplitBeforeRefusal(whole)).isFalse();
        sendAll();
        assertThat(answer(whole, ErrorCode.MESSAGE_TOO_LARGE)).isEqualTo(Verdict.SPLIT_TO_FIT);
        List<Records> parts = List.of(new Records(0, 2), new Records(2, 3), new Records(5, 3));
        sequencer.replace(whole, parts);

        assertThat(sendAll()).containsExactly("7/0/1");
        assertThat(parts).allMatch(Records::isInDoubt);
        answer(parts.get(0), ErrorCode.NONE);

        assertThat(parts).noneMatch(Records::isInDoubt).allMatch(Records::wasEverInDoubt);
        assertThat(sendAll()).containsExactly("7/0/3", "7/0/6");
    }

    @Test
    void aPartThatIsOutOfOrderMayBeInTheLogWithItsWhole() {
        Records whole = pipelined(2).get(0);
        sequencer.onUnanswered(whole, true);
        List<Records> parts = whole.halves();
        sequencer.replace(whole, parts);
        sendAll();

        assertThat(answer(parts.get(0), ErrorCode.OUT_OF_ORDER_SEQUENCE_NUMBER)).isEqualTo(Verdict.FAIL);
        assertThat(sendAll()).containsExactly("7/0/2");
    }

    @Test
    void aWholeBatchThatTheBrokerDoesNotRecogniseWasNeverWritten() {
        Records batch = pipelined(2).get(0);
        sequencer.onUnanswered(batch, true);
        sendAll();

        assertThat(answer(batch, ErrorCode.OUT_OF_ORDER_SEQUENCE_NUMBER)).isEqualTo(Verdict.RESEND);
        assertThat(sendAll()).containsExactly("7/1/0");
    }

    @Test
    void batchesInDoubtKeepTheirNumbersUntilTheLastIsRefusedToo() {
        List<Records> batches = pipelined(1, 1);
        batches.forEach(batch -> sequencer.onUnanswered(batch, true));
        sequencer.onSending(batches.get(0), false);

        answer(batches.get(0), ErrorCode.OUT_OF_ORDER_SEQUENCE_NUMBER);
        assertThat(sendAll()).containsExactly("7/0/2");

        answer(batches.get(1), ErrorCode.OUT_OF_ORDER_SEQUENCE_NUMBER);
        assertThat(sendAll()).containsExactly("7/1/0");
    }

    @Test
    void aBatchThatARestartedBrokerHasButNoLongerRecognisesIsNotRenumbered() {
        List<Records> batches = pipelined(1, 1);
        batches.forEach(batch -> sequencer.onUnanswered(batch, true));
        sendAll();

        answer(batches.get(0), ErrorCode.OUT_OF_ORDER_SEQUENCE_NUMBER);
        sequencer.onAnswer(batches.get(1), new Answer(ErrorCode.NONE, (short) 12, 2, 0, 0));

        assertThat(sendAll()).containsExactly("7/0/1");
        assertThat(answer(batches.get(0), ErrorCode.OUT_OF_ORDER_SEQUENCE_NUMBER))
                .isEqualTo(Verdict.FAIL);
        assertThat(batches.get(0).isInDoubt()).isTrue();
    }

    @Test
    void aBatchForWhichTheLogHasNoRoomBeforeTheNextWasNeverWritten() {
        List<Records> batches = pipelined(1, 1);
        answer(batches.get(0), ErrorCode.NOT_LEADER_OR_FOLLOWER);
        sequencer.onAnswer(batches.get(1), new Answer(ErrorCode.NONE, (short) 12, 1, 0, 0));
        sendAll();

        assertThat(answer(batches.get(0), ErrorCode.OUT_OF_ORDER_SEQUENCE_NUMBER))
                .isEqualTo(Verdict.RESEND);
        assertThat(sendAll()).containsExactly("7/1/0");
    }

    @Test
    void nothingFollowsABatchThatMayBeTooLarge() {
        pipelined();
        Records large = admit(9, 1).get(0);

        sequencer.onSending(large, true);

        assertThat(sendAll()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"IDEMPOTENT, true, ACKNOWLEDGE", "IDEMPOTENT, false, RESEND", "PLAIN, true, FAIL"})
    void aDuplicateIsASuccessOnlyIfAnEarlierAttemptMayBeInTheLog(Mode mode, boolean inDoubt, Verdict verdict) {
        sequencer = sequencer(mode, 5, 9, false);
        Records batch = pipelined(1).get(0);
        sequencer.onUnanswered(batch, inDoubt);
        sendAll();

        assertThat(answer(batch, ErrorCode.DUPLICATE_SEQUENCE_NUMBER)).isEqualTo(verdict);
    }

    @Test
    void everyCodeThatKafkaCallsRetriableIsRetried() {
        for (ErrorCode error : ErrorCode.values()) {
            if (!error.isRetriable()) continue;
            sequencer = sequencer(Mode.IDEMPOTENT, 5, 9, false);

            assertThat(answer(pipelined(1).get(0), error))
                    .as(error.name())
                    .isIn(Verdict.RESEND, Verdict.REFRESH_AND_RESEND);
        }
    }

    @ParameterizedTest
    @CsvSource({"LEADER_NOT_AVAILABLE, true", "THROTTLING_QUOTA_EXCEEDED, true", "NOT_ENOUGH_REPLICAS, false"})
    void anErrorLeavesDoubtUnlessItIsKnownToComeBeforeTheAppend(ErrorCode error, boolean inDoubt) {
        Records batch = pipelined(1).get(0);

        answer(batch, error);

        assertThat(batch.isInDoubt()).isEqualTo(inDoubt);
    }

    @ParameterizedTest
    @CsvSource({
        "IDEMPOTENT, false, false, 1, DROP_NAMED_RECORDS",
        "IDEMPOTENT, false, false, 0, BISECT",
        "IDEMPOTENT, false, false, 3, FAIL",
        "IDEMPOTENT, false, true, 1, DROP_NAMED_RECORDS",
        "IDEMPOTENT, true, false, 1, BISECT",
        "TRANSACTIONAL, false, false, 1, FAIL",
        "PLAIN, false, false, 1, DROP_NAMED_RECORDS"
    })
    void whatABadRecordDoesToItsBatch(Mode mode, boolean gapless, boolean inDoubt, int namedRecords, Verdict verdict) {
        sequencer = sequencer(mode, 5, 9, gapless);
        Records batch = pipelined(3).get(0);
        if (inDoubt) {
            sequencer.onUnanswered(batch, true);
            sendAll();
        }

        assertThat(sequencer.onAnswer(batch, new Answer(ErrorCode.INVALID_RECORD, (short) 12, -1, 0, namedRecords)))
                .isEqualTo(verdict);
    }

    @Test
    void beforeVersion8ACorruptMessageMayBeABadRecord() {
        Records batch = pipelined(3).get(0);

        List<Verdict> verdicts = new ArrayList<>();
        for (int attempt = 0; attempt < 3; attempt++) {
            verdicts.add(sequencer.onAnswer(batch, new Answer(ErrorCode.CORRUPT_MESSAGE, (short) 7, -1, 0, 0)));
            sendAll();
        }

        assertThat(verdicts).containsExactly(Verdict.RESEND, Verdict.RESEND, Verdict.BISECT);
    }

    /** The one acknowledged record has offset 0. */
    @ParameterizedTest
    @CsvSource({
        "IDEMPOTENT, -1, 7/0/1",
        "IDEMPOTENT, 0, 7/1/0",
        "IDEMPOTENT, 1, 7/1/0",
        "TRANSACTIONAL, 1, 7/0/0",
        "TRANSACTIONAL, 0, ''"
    })
    void anUnknownProducerIdIsJudgedByTheLogsStart(Mode mode, long logStartOffset, String resentAs) {
        sequencer = sequencer(mode, 5, 9, false);
        Records batch = pipelined(1).get(0);

        sequencer.onAnswer(batch, new Answer(ErrorCode.UNKNOWN_PRODUCER_ID, (short) 7, -1, logStartOffset, 0));

        assertThat(String.join("", sendAll())).isEqualTo(resentAs);
    }

    @Test
    void theSequenceWrapsToZero() {
        pipelined(Integer.MAX_VALUE - 2);
        admit(3, 1);

        assertThat(sendAll()).containsExactly("7/0/2147483646", "7/0/1");
    }

    @Test
    void afterTheLastEpochComesANewId() {
        for (int epoch = 0; epoch <= Short.MAX_VALUE; epoch++) {
            Records batch = admit(1).get(0);
            assertThat(sendAll()).containsExactly("7/" + epoch + "/0");
            answer(batch, ErrorCode.INVALID_RECORD);
        }
        admit(1);
        assertThat(sendAll()).isEmpty();
        assertThat(issued).isNull();

        issued = new ProducerId(8, (short) 0);

        assertThat(sendAll()).containsExactly("8/0/0");
    }

    @Test
    void aTransactionWaitsForItsCoordinatorToRaiseTheEpoch() {
        sequencer = sequencer(Mode.TRANSACTIONAL, 5, 9, false);
        answer(pipelined(1).get(0), ErrorCode.INVALID_RECORD);
        admit(1);
        assertThat(sendAll()).isEmpty();

        issued = new ProducerId(7, (short) 4);

        assertThat(sendAll()).containsExactly("7/4/0");
    }

    @Test
    void retriesRunOut() {
        sequencer = sequencer(Mode.PLAIN, 5, 1, false);
        Records batch = pipelined(1).get(0);
        assertThat(answer(batch, ErrorCode.NOT_LEADER_OR_FOLLOWER)).isEqualTo(Verdict.REFRESH_AND_RESEND);
        assertThat(sendAll()).containsExactly("-1/-1/-1");

        assertThat(answer(batch, ErrorCode.NOT_ENOUGH_REPLICAS)).isEqualTo(Verdict.OUT_OF_RETRIES);
        assertThat(batch.isInDoubt())
                .as("a later refusal says nothing of the first attempt")
                .isTrue();
    }

    @Test
    void gaplessMeansOneBatchInFlight() {
        sequencer = sequencer(Mode.IDEMPOTENT, 5, 9, true);

        pipelined(1, 1);

        assertThat(sequencer.inFlight()).isOne();
    }

    private PartitionSequencer<Records> sequencer(Mode mode, int maxInFlight, int retries, boolean gapless) {
        return new PartitionSequencer<>(
                new SequencingRules(mode, maxInFlight, retries, gapless, this), new Numbering(), new MemoryPolicy<>());
    }

    private List<Records> admit(int... recordCounts) {
        List<Records> batches = IntStream.of(recordCounts)
                .mapToObj(count -> new Records(0, count))
                .toList();
        batches.forEach(sequencer::admit);
        return batches;
    }

    /** Has one record acknowledged, then sends as many of these batches as may go. */
    private List<Records> pipelined(int... recordCounts) {
        Records first = admit(1).get(0);
        sendAll();
        answer(first, ErrorCode.NONE);
        List<Records> batches = admit(recordCounts);
        sendAll();
        return batches;
    }

    private List<String> sendAll() {
        List<String> labels = new ArrayList<>();
        sequencer.restartSequenceIfDue();
        for (Records batch = sequencer.next(); batch != null; batch = sequencer.next()) {
            sequencer.onSending(batch, false);
            labels.add(batch.label());
        }
        return labels;
    }

    private Verdict answer(Records batch, ErrorCode error) {
        Verdict verdict = sequencer.onAnswer(batch, new Answer(error, (short) 12, 0, 0, 0));
        sequencer.takeSettled();
        return verdict;
    }
}
