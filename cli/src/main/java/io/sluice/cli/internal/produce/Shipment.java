package io.sluice.cli.internal.produce;

import io.sluice.cli.internal.common.Terminal;
import io.sluice.producer.AbortableTransactionException;
import io.sluice.producer.Producer;
import io.sluice.producer.SluiceException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** One run of {@code produce}: reading, waiting for the outcomes, ending the transaction, and Ctrl-C at any point. */
final class Shipment {
    private static final Duration GRACE = Duration.ofSeconds(10);

    private final Producer<byte[], byte[]> producer;
    private final Feed.Plan plan;
    private final Failures failures;
    private final Terminal terminal;
    private final Receipts receipts = new Receipts();
    private final Feed feed;

    /** Set while that thread may be interrupted. Guarded by this. */
    private @Nullable Thread reader;

    Shipment(
            Producer<byte[], byte[]> producer,
            Feed.Plan plan,
            Failures failures,
            boolean oneAtATime,
            Terminal terminal) {
        this.producer = producer;
        this.plan = plan;
        this.failures = failures;
        this.terminal = terminal;
        feed = new Feed(plan, new Courier(producer, receipts, failures, oneAtATime), failures, terminal);
    }

    /** Closes the producer. */
    Summary run(boolean showsProgress) {
        long startNanos = System.nanoTime();
        Progress progress = showsProgress ? new Progress(terminal, plan.sources(), feed, receipts, failures) : null;
        Fate fate;
        try {
            if (plan.allOrNothing()) {
                producer.initTransactions();
                producer.beginTransaction();
            }
            read();
            fate = plan.allOrNothing() ? endTransaction() : Fate.NO_TRANSACTION;
        } finally {
            producer.close();
            if (progress != null) progress.stop();
        }
        return new Summary(
                receipts,
                failures,
                feed,
                fate,
                terminal.interruption().isRaised(),
                (System.nanoTime() - startNanos) / 1e9);
    }

    private void read() {
        setReader(Thread.currentThread());
        terminal.interruption().onRaise(this::windUp);
        try {
            feed.run();
        } finally {
            setReader(null);
            Thread.interrupted();
        }
    }

    private synchronized void setReader(@Nullable Thread thread) {
        reader = thread;
    }

    private void windUp() {
        synchronized (this) {
            if (reader != null) reader.interrupt();
        }
        terminal.note("Interrupted. Waiting up to " + GRACE.toSeconds() + " s for the records that are on their way.");
        if (!terminal.interruption().awaitEnd(GRACE)) producer.close(Duration.ZERO);
    }

    private Fate endTransaction() {
        if (mayCommit()) producer.flush();
        if (mayCommit()) {
            try {
                producer.commitTransaction();
                return Fate.COMMITTED;
            } catch (AbortableTransactionException refused) {
                terminal.complain(String.valueOf(refused.getMessage()));
            } catch (SluiceException | IllegalStateException unanswered) {
                terminal.complain(String.valueOf(unanswered.getMessage()));
                return Fate.UNKNOWN;
            }
        }
        try {
            producer.abortTransaction();
        } catch (SluiceException | IllegalStateException unanswered) {
            terminal.complain("The abort was not confirmed, so the broker will do it at transaction.timeout.ms: "
                    + unanswered.getMessage());
        }
        return Fate.ABORTED;
    }

    private boolean mayCommit() {
        return failures.count() == 0
                && feed.stoppedAt() == null
                && !terminal.interruption().isRaised();
    }
}
