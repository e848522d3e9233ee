package io.sluice.idempotence.internal.sequence;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.protocol.internal.wire.ErrorCode;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a refusal of a range in doubt proves. Each test starts with two such ranges, which should go at offsets 10 and 11. */
class RangeSequencerTest {
    private final RangeSequencer<String> sequencer =
            new RangeSequencer<>(() -> new ProducerId(7, (short) 0), 5, 0, 0, false);
    private boolean hasFollowers = true;
    private NumberedRange first;
    private NumberedRange second;

    @BeforeEach
    void sendTwoAfterAnAcknowledgement() {
        answer(send(admit()), ErrorCode.NONE, 9);
        first = send(admit());
        second = send(admit());
    }

    @Test
    void aRestartedBrokerThatHasTheSecondRightAfterTheFirstHasBoth() {
        loseBothAnswersAndAskAgain(11);

        assertThat(sequencer.settled()).isEqualTo(3);
        assertThat(sequencer.takePossibleDuplicates()).isZero();
    }

    @ParameterizedTest
    @ValueSource(longs = {10, 12, -1})
    void anyOtherOffsetProvesNothing(long offset) {
        loseBothAnswersAndAskAgain(offset);

        assertBothGoAgainAndAreCounted();
    }

    @Test
    void aRangeThatGotPastAFailedOneProvesNothingEvenIfAnotherWriterFilledTheGap() {
        answer(first, ErrorCode.NOT_LEADER_OR_FOLLOWER, -1);
        answer(second, ErrorCode.NONE, 11);
        assertThat(sequencer.mayHaveGap()).isTrue();

        answer(send(first), ErrorCode.OUT_OF_ORDER_SEQUENCE_NUMBER, -1);

        assertBothGoAgainAndAreCounted();
    }

    @Test
    void aRangeThatIsRefusedForItsRecordsIsNeverTakenForWritten() {
        NumberedRange third = send(admit());
        List.of(first, second, third).forEach(range -> sequencer.onUnanswered(range, true));

        answer(send(first), ErrorCode.OUT_OF_ORDER_SEQUENCE_NUMBER, -1);
        answer(send(second), ErrorCode.INVALID_TIMESTAMP, -1);
        answer(send(third), ErrorCode.NONE, 12);

        assertThat(sequencer.settled()).isEqualTo(1);
        assertThat(sequencer.takePossibleDuplicates()).isEqualTo(3);
    }

    @Test
    void aRefusedProbeShowsThatALoneReplicaHasTheRange() {
        hasFollowers = false;
        NumberedRange next = probeARangeInDoubtAndBeRefused();

        answer(send(next), ErrorCode.MESSAGE_TOO_LARGE, -1);

        assertThat(sequencer.settled()).isEqualTo(5);
    }

    @Test
    void aRefusedProbeDoesNotShowThatFollowersHaveIt() {
        NumberedRange next = probeARangeInDoubtAndBeRefused();

        answer(send(next), ErrorCode.MESSAGE_TOO_LARGE, -1);

        assertThat(sequencer.settled()).isEqualTo(3);
        assertThat(sequencer.takePossibleDuplicates()).isEqualTo(3);
    }

    @Test
    void theNextRangesAcknowledgementShowsThatTheyDo() {
        NumberedRange next = probeARangeInDoubtAndBeRefused();

        answer(send(next), ErrorCode.NONE, 14);

        assertThat(sequencer.settled()).isEqualTo(6);
        assertThat(sequencer.takePossibleDuplicates()).isZero();
    }

    /** Probes positions 3 and 4, and returns the range after them, which is in doubt too. */
    private NumberedRange probeARangeInDoubtAndBeRefused() {
        answer(first, ErrorCode.NONE, 10);
        answer(second, ErrorCode.NONE, 11);
        NumberedRange probed = send(sequencer.admit(2));
        NumberedRange next = send(admit());
        List.of(probed, next).forEach(range -> sequencer.onUnanswered(range, true));
        answer(send(probed), ErrorCode.MESSAGE_TOO_LARGE, -1);
        assertThat(probed.isProbed()).isTrue();
        answer(send(probed), ErrorCode.OUT_OF_ORDER_SEQUENCE_NUMBER, -1);
        return next;
    }

    private void loseBothAnswersAndAskAgain(long offsetOfSecond) {
        sequencer.onUnanswered(first, true);
        sequencer.onUnanswered(second, true);
        answer(send(first), ErrorCode.OUT_OF_ORDER_SEQUENCE_NUMBER, -1);
        answer(send(second), ErrorCode.NONE, offsetOfSecond);
    }

    private void assertBothGoAgainAndAreCounted() {
        assertThat(sequencer.settled()).isEqualTo(1);
        assertThat(sequencer.takePossibleDuplicates()).isEqualTo(2);
        assertThat(admit().producerId().epoch()).isEqualTo((short) 1);
    }

    private NumberedRange admit() {
        assertThat(sequencer.hasRoom() && sequencer.hasNumbers()).isTrue();
        return sequencer.admit(1);
    }

    private NumberedRange send(NumberedRange range) {
        assertThat(sequencer.next()).isSameAs(range);
        sequencer.onStored(sequencer.revision());
        sequencer.onSending(range, false, hasFollowers);
        return range;
    }

    private void answer(NumberedRange range, ErrorCode error, long offset) {
        sequencer.onAnswer(
                range,
                new Answer(error, (short) 9, offset, 0, 0),
                error == ErrorCode.NONE ? null : error.name(),
                Map.of());
    }
}
