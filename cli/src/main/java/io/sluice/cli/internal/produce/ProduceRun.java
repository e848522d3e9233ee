package io.sluice.cli.internal.produce;

import io.sluice.cli.internal.common.SpoolDrain;
import io.sluice.cli.internal.common.Terminal;
import io.sluice.producer.AbortableTransactionException;
import io.sluice.producer.Producer;
import io.sluice.producer.SluiceException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** One run of {@code produce}: reading, waiting for the outcomes, ending the transaction, and Ctrl-C at any point. */
final class ProduceRun {
    private static final Duration GRACE = Duration.ofSeconds(10);

    /** Once all is in the spool, the run goes on only for as long as the cluster keeps taking records. */
    private static final Duration SPOOL_PATIENCE = Duration.ofSeconds(3);

    private final Producer<byte[], byte[]> producer;
    private final ReadLoop.Plan plan;
    private final @Nullable String spoolDirectory;
    private final Failures failures;
    private final Terminal terminal;
    private final Acknowledgements acknowledgements = new Acknowledgements();
    private final ReadLoop readLoop;

    /** Set while that thread may be interrupted. Guarded by this. */
    private @Nullable Thread reader;

    ProduceRun(
            Producer<byte[], byte[]> producer,
            ReadLoop.Plan plan,
            Failures failures,
            SendMode mode,
            @Nullable String spoolDirectory,
            Terminal terminal) {
        this.producer = producer;
        this.plan = plan;
        this.spoolDirectory = spoolDirectory;
        this.failures = failures;
        this.terminal = terminal;
        readLoop = new ReadLoop(
                plan,
                new RecordSender(producer, new Outcomes(acknowledgements, failures), mode, spoolDirectory == null),
                failures,
                terminal);
    }

    /** Closes the producer. */
    Summary run(boolean showsProgress) {
        long startNanos = System.nanoTime();
        Progress progress =
                showsProgress ? new Progress(terminal, plan.sources(), readLoop, acknowledgements, failures) : null;
        TransactionOutcome transaction;
        SpoolOutcome spool = null;
        try {
            if (plan.allOrNothing()) {
                producer.initTransactions();
                producer.beginTransaction();
            }
            read();
            transaction = plan.allOrNothing() ? endTransaction() : TransactionOutcome.NO_TRANSACTION;
            if (spoolDirectory != null) {
                producer.flush();
                if (progress != null) progress.stop();
                spool = drainAndClose(spoolDirectory, showsProgress);
            }
        } finally {
            producer.close();
            if (plan.checkpoint() != null) plan.checkpoint().close();
            if (progress != null) progress.stop();
        }
        return new Summary(
                acknowledgements,
                failures,
                readLoop,
                transaction,
                spool,
                terminal.interruption().isRaised(),
                (System.nanoTime() - startNanos) / 1e9);
    }

    private SpoolOutcome drainAndClose(String directory, boolean showsProgress) {
        SpoolDrain drain = new SpoolDrain(producer, terminal);
        String obstacle = drain.await(SPOOL_PATIENCE, showsProgress);
        producer.close(Duration.ZERO);
        return new SpoolOutcome(directory, drain.waitingRecords(), drain.deadLetters(), obstacle);
    }

    private void read() {
        setReader(Thread.currentThread());
        terminal.interruption().onRaise(this::onInterruption);
        try {
            readLoop.run();
        } finally {
            setReader(null);
            Thread.interrupted();
        }
    }

    private synchronized void setReader(@Nullable Thread thread) {
        reader = thread;
    }

    private void onInterruption() {
        synchronized (this) {
            if (reader != null) reader.interrupt();
        }
        terminal.note("Interrupted. Waiting up to " + GRACE.toSeconds() + " s for the records that are on their way.");
        if (!terminal.interruption().awaitEnd(GRACE)) producer.close(Duration.ZERO);
    }

    private TransactionOutcome endTransaction() {
        if (mayCommit()) producer.flush();
        if (mayCommit()) {
            try {
                producer.commitTransaction();
                return TransactionOutcome.COMMITTED;
            } catch (AbortableTransactionException refused) {
                terminal.complain(String.valueOf(refused.getMessage()));
            } catch (SluiceException | IllegalStateException unanswered) {
                terminal.complain(String.valueOf(unanswered.getMessage()));
                return TransactionOutcome.UNKNOWN;
            }
        }
        try {
            producer.abortTransaction();
        } catch (SluiceException | IllegalStateException unanswered) {
            terminal.complain("The abort was not confirmed, so the broker will do it at transaction.timeout.ms: "
                    + unanswered.getMessage());
        }
        return TransactionOutcome.ABORTED;
    }

    private boolean mayCommit() {
        return failures.count() == 0
                && readLoop.stoppedAt() == null
                && !terminal.interruption().isRaised();
    }
}
