package io.sluice.idempotence.internal.sequence;

import static io.sluice.protocol.internal.wire.ErrorCode.MESSAGE_TOO_LARGE;
import static io.sluice.protocol.internal.wire.ErrorCode.NONE;
import static io.sluice.protocol.internal.wire.ErrorCode.OUT_OF_ORDER_SEQUENCE_NUMBER;
import static io.sluice.protocol.internal.wire.ErrorCode.TOPIC_AUTHORIZATION_FAILED;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.idempotence.internal.sequence.SequencingRules.Mode;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a broker's answers prove about three batches of two records, which an earlier process has left in doubt. */
class SpoolPolicyTest {
    private final List<Records> batches = List.of(new Records(0, 2), new Records(2, 2), new Records(4, 2));
    private final List<Records> possibleDuplicates = new ArrayList<>();
    private boolean hasFollowers = true;
    private final SpoolPolicy<Records> policy = new SpoolPolicy<>(() -> hasFollowers, possibleDuplicates::add);
    private final PartitionSequencer<Records> sequencer = new PartitionSequencer<>(
            new SequencingRules(Mode.IDEMPOTENT, 1, Integer.MAX_VALUE, false, () -> new ProducerId(8, (short) 0)),
            new Numbering(),
            policy);

    @BeforeEach
    void adoptThem() {
        batches.forEach(batch -> sequencer.adopt(batch, new ProducerId(7, (short) 0), batch.first));
    }

    @ParameterizedTest
    @CsvSource({"false", "true"})
    void aLaterBatchInTheLogProvesTheEarlierOnesAtAnyOffset(boolean powerWasLost) {
        policy.recover(false, 0, powerWasLost);

        send("7/0/0", OUT_OF_ORDER_SEQUENCE_NUMBER, -1);
        send("7/0/2", OUT_OF_ORDER_SEQUENCE_NUMBER, -1);
        send("7/0/4", NONE, 9_999);

        assertThat(sequencer.takeSettled()).isEqualTo(batches);
        assertThat(possibleDuplicates).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"false, 12, 2", "false, 13, 0", "true, 12, 0"})
    void forPipelinedBatchesThatTakesAnExactFitAndNoGap(boolean mayHaveGap, long offsetOfSecond, int settled) {
        policy.recover(mayHaveGap, 10, false);

        send("7/0/0", OUT_OF_ORDER_SEQUENCE_NUMBER, -1);
        send("7/0/2", NONE, offsetOfSecond);

        assertThat(sequencer.takeSettled()).hasSize(settled);
        assertThat(possibleDuplicates).hasSize(settled == 0 ? 3 : 0);
    }

    @ParameterizedTest
    @CsvSource({"MESSAGE_TOO_LARGE", "INVALID_PRODUCER_EPOCH"})
    void whenALaterBatchCannotBeAskedAboutAllGoAgain(ErrorCode error) {
        send("7/0/0", OUT_OF_ORDER_SEQUENCE_NUMBER, -1);
        send("7/0/2", error, -1);

        assertThat(possibleDuplicates).isEqualTo(batches);
        send("8/0/0", NONE, 0);
    }

    @Test
    void anAcceptedProbeClearsEveryBatch() {
        probe(NONE);

        assertThat(possibleDuplicates).isEmpty();
        assertThat(sequencer.anyInDoubt()).isFalse();
        send("8/0/0", NONE, 1);
    }

    @ParameterizedTest
    @CsvSource({"false, 2, 0", "true, 0, 4"})
    void aRefusedProbeProvesItsBatchOnlyWhereNoFollowerCouldLackIt(boolean followers, int settled, int repeated) {
        hasFollowers = followers;

        probe(OUT_OF_ORDER_SEQUENCE_NUMBER);

        assertThat(sequencer.takeSettled()).hasSize(settled);
        assertThat(possibleDuplicates).hasSize(repeated);
    }

    @ParameterizedTest
    @CsvSource({"false, 7/0/0", "true, 7/0/1"})
    void theNextRecordTakesABadProbesNumberUnlessAnEarlierProcessMayHaveUsedIt(boolean mayBeStale, String next) {
        policy.recover(false, 0, mayBeStale);

        probe(MESSAGE_TOO_LARGE);
        sequencer.takeSettled();

        assertThat(sequencer.next().label()).isEqualTo(next);
    }

    @Test
    void aRefusalThatAnOperatorCanMendIsRetried() {
        assertThat(send("7/0/0", TOPIC_AUTHORIZATION_FAILED, -1)).isEqualTo(Verdict.REFRESH_AND_RESEND);
        assertThat(send("7/0/0", NONE, 0)).isEqualTo(Verdict.ACKNOWLEDGE);
    }

    private void probe(ErrorCode answer) {
        assertThat(send("7/0/0", MESSAGE_TOO_LARGE, -1)).isEqualTo(Verdict.SPLIT_TO_FIT);
        sequencer.replace(batches.get(0), batches.get(0).halves());
        send("7/0/0", answer, 0);
    }

    /** Sends the next batch, which must have these numbers and be the only one that may go, and answers it. */
    private Verdict send(String numbers, ErrorCode error, long offset) {
        sequencer.restartSequenceIfDue();
        Records batch = sequencer.next();
        sequencer.onSending(batch, false);
        assertThat(batch.label()).isEqualTo(numbers);
        assertThat(sequencer.next()).isNull();
        return sequencer.onAnswer(batch, new Answer(error, (short) 12, offset, 0, 0));
    }
}
