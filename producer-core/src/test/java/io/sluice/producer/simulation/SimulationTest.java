package io.sluice.producer.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.producer.simulation.Simulation.Kind;
import io.sluice.producer.simulation.Simulation.Report;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** To see what happened in a seed that fails, run {@code producer-core/simulate KIND SEED 1}. */
class SimulationTest {
    private final PrintStream log = System.err;

    @BeforeEach
    void muteTheProducersWarnings() {
        System.setErr(new PrintStream(OutputStream.nullOutputStream()));
    }

    @AfterEach
    void restoreTheLog() {
        System.setErr(log);
    }

    @Test
    void thePromisesHoldUnderFaults() {
        assertCleanAndEventful(
                Simulation.runRange(Kind.PLAIN, 0, 1000),
                "answer: OUT_OF_ORDER_SEQUENCE_NUMBER",
                "answer: MESSAGE_TOO_LARGE",
                "doubt: the record was written",
                "doubt: the record was not written",
                "fault: a restarted broker forgot a batch in doubt",
                "idle: a retired topic was used again",
                "log: a raised epoch",
                "paced: a record was accepted on credit",
                "rates: batches were small, and grew again",
                "split in doubt, idempotent: every part was written",
                "split in doubt, idempotent: the whole was written",
                "writer: a record was handed back",
                "network: request arrived after its link was closed",
                "network: a lost request arrived just before a new epoch",
                "network: a link led to the wrong broker",
                "network: link closed on a half-written request",
                "outcome: BUFFER_FULL, NOT_WRITTEN",
                "outcome: INVALID_RECORD, NOT_WRITTEN",
                "outcome: PARTITION_HALTED, NOT_WRITTEN",
                "shortage: no thread for callbacks",
                "shortage: no thread for lookups",
                "shortage: DESCRIPTORS",
                "stall: the frozen broker's share of the buffer ran out");
    }

    @Test
    void transactionsAreAtomicUnderFaults() {
        assertCleanAndEventful(
                Simulation.runRange(Kind.TRANSACTIONAL, 0, 500),
                "transaction: version 1",
                "transaction: version 2",
                "transaction: committed during the storm",
                "transaction: aborted with records in the log",
                "transaction: commit timed out and was repeated",
                "fault: struck END_TXN",
                "fault: coordinator moved",
                "caught: ProducerFencedException");
    }

    @Test
    void preparedTransactionsOutliveCrashes() {
        assertCleanAndEventful(
                Simulation.runRange(Kind.PREPARED, 0, 200),
                "crash: before prepare",
                "crash: during prepare",
                "crash: before the database's commit",
                "crash: before commitPrepared",
                "crash: during commitPrepared",
                "crash: before begin",
                "crash: during recovery",
                "crash: before init",
                "prepared: committed by recovery",
                "transaction: the epoch began near its end");
    }

    @Test
    void spooledRecordsOutliveCrashes() {
        assertCleanAndEventful(
                Simulation.runRange(Kind.SPOOL, 0, 600),
                "crash: in a write",
                "crash: in a sync",
                "crash: during recovery",
                "disk: a later write outlived an earlier one",
                "disk: a write was refused",
                "outcome: BUFFER_FULL, NOT_WRITTEN",
                "spool: a batch in doubt was probed",
                "spool: a dead letter, NOT_WRITTEN",
                "shortage: no thread for spool",
                "spool: records were copied forward",
                "spool: unassigned records were placed");
    }

    /** In this seed a full disk comes back just as the last records time out. */
    @Test
    void awaitingTheBacklogIncludesRecordsThatTimedOutWhileTheyWereWritten() {
        assertThat(Simulation.runRange(Kind.SPOOL, 11_249, 1).failures()).isEmpty();
    }

    @Test
    void everyRecordHasItsOutcomeWhenMemoryRunsOut() {
        Report report = Simulation.runRange(Kind.MEMORY, 0, 300);

        assertCleanAndEventful(
                report,
                "memory: one allocation failed",
                "memory: allocations failed for a while",
                "memory: send threw",
                "memory: the producer broke down");
        assertThat(report.coverage().failedAllocations()).isGreaterThan(100);
    }

    @ParameterizedTest
    @EnumSource
    void aSeedReplaysExactly(Kind kind) {
        Set<Long> fingerprints = new HashSet<>();
        for (long seed = 0; seed < 20; seed++) {
            long first = Simulation.run(kind, seed, null).fingerprint();
            assertThat(Simulation.run(kind, seed, null).fingerprint())
                    .as("seed %d", seed)
                    .isEqualTo(first);
            fingerprints.add(first);
        }
        assertThat(fingerprints).hasSize(20);
    }

    private static void assertCleanAndEventful(Report report, String... events) {
        assertThat(report.failures()).isEmpty();
        for (String event : events) {
            assertThat(report.coverage().seedsWith(event)).as(event).isGreaterThan(10);
        }
    }
}
