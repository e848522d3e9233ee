package io.sluice.producer.internal.transaction;

import io.sluice.idempotence.internal.transaction.Call;
import io.sluice.idempotence.internal.transaction.Failure;
import io.sluice.idempotence.internal.transaction.GroupOffsets;
import io.sluice.idempotence.internal.transaction.TransactionMachine;
import io.sluice.idempotence.internal.transaction.TransactionState;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Lets callers and the Sender share one {@link TransactionMachine}, and completes callers' futures as its state moves.
 * The monitor guards every field. Nothing blocks, and no application code runs, while it is held.
 */
final class SharedMachine {
    /** The outcome of one call, which a repeat of that call shares. Applications never see it. */
    static final class Outcome extends CompletableFuture<Void> {
        final Call call;

        Outcome(Call call) {
            this.call = call;
        }
    }

    /** What {@code send} needs to know, readable without the monitor. {@code serial} counts the changes. */
    record View(
            long serial,
            TransactionState state,
            @Nullable Failure failure,
            @Nullable Call mustRepeat) {}

    private final TransactionMachine machine;
    private volatile View view = new View(0, TransactionState.NEW, null, null);

    /** The init, commit or abort under way. */
    private @Nullable Outcome pending;

    private @Nullable Outcome pendingOffsets;

    /** A call whose caller stopped waiting. Even once it has finished, only a repeat of it can tell the caller so. */
    private @Nullable Outcome unreported;

    SharedMachine(TransactionMachine machine) {
        this.machine = machine;
    }

    View view() {
        return view;
    }

    /** Starts an init, commit or abort, or rejoins the one that is under way or unreported. */
    synchronized Outcome start(Call call, Consumer<TransactionMachine> transition) {
        Outcome outcome = unreported;
        if (outcome != null && outcome.call == call) {
            unreported = null;
        } else {
            checkLegal(call, view);
            transition.accept(machine);
            outcome = pending == null ? new Outcome(call) : pending;
            pending = outcome;
        }
        publish();
        return outcome;
    }

    synchronized void begin() {
        // A finished abort has nothing to report, and inTransaction's caller may not know that one timed out.
        if (unreported != null && unreported.call == Call.ABORT && unreported.isDone()) {
            unreported = null;
            publish();
        }
        checkLegal(Call.BEGIN, view);
        update(TransactionMachine::begin);
    }

    /** {@code offsets} is null if there are none, which is legal wherever sending some would be. */
    synchronized Outcome sendOffsets(@Nullable GroupOffsets offsets) {
        checkLegal(Call.SEND_OFFSETS, view);
        if (offsets != null) {
            machine.sendOffsets(offsets);
        }
        Outcome outcome = pendingOffsets == null ? new Outcome(Call.SEND_OFFSETS) : pendingOffsets;
        pendingOffsets = outcome;
        publish();
        return outcome;
    }

    /** For close: aborts whatever is open, and returns the commit or abort to wait for, if any. */
    synchronized @Nullable Outcome abortIfOpen() {
        if (machine.state().legalCalls().contains(Call.ABORT)) {
            Outcome owed = unreported;
            unreported = null;
            publish();
            Outcome abort = start(Call.ABORT, TransactionMachine::abort);
            if (owed != null && owed.call == Call.COMMIT) {
                markUnreported(owed); // a commit that timed out and then failed still says so when it is repeated
            }
            return abort;
        }
        return machine.state() == TransactionState.COMMITTING ? pending : null;
    }

    synchronized void markUnreported(Outcome outcome) {
        // Offsets need no such care: a commit waits for them, and an abort discards them.
        if (outcome.call != Call.SEND_OFFSETS) {
            unreported = outcome;
            publish();
        }
    }

    /** Ignored if the commit or abort that asked for the drain has since failed. */
    synchronized void onDrained(Outcome outcome) {
        if (pending == outcome) {
            update(TransactionMachine::onDrained);
        }
    }

    synchronized void update(Consumer<TransactionMachine> event) {
        event.accept(machine);
        publish();
    }

    synchronized <T extends @Nullable Object> T ask(Function<TransactionMachine, T> question) {
        T answer = question.apply(machine);
        publish();
        return answer;
    }

    static void checkLegal(Call call, View view) {
        if (view.mustRepeat() != null && view.state() != TransactionState.FAILED) {
            throw Explanations.mustRepeat(call, view.mustRepeat());
        }
        if (!view.state().legalCalls().contains(call)) {
            throw view.failure() == null
                    ? Explanations.wrongState(call, view.state())
                    : Explanations.of(view.failure());
        }
    }

    private void publish() {
        TransactionState state = machine.state();
        Failure failure = machine.failure();
        Call mustRepeat = unreported == null ? null : unreported.call;
        if (state != view.state() || mustRepeat != view.mustRepeat()) {
            view = new View(view.serial() + 1, state, failure, mustRepeat);
        }
        if (pending != null && (failure != null || state == TransactionState.READY)) {
            complete(pending, failure);
            pending = null;
        }
        if (pendingOffsets != null && (failure != null || !machine.hasUnsentOffsets())) {
            if (pending != null && pending.call == Call.ABORT) {
                pendingOffsets.completeExceptionally(Explanations.aborted());
            }
            complete(pendingOffsets, failure);
            pendingOffsets = null;
        }
    }

    private static void complete(Outcome outcome, @Nullable Failure failure) {
        if (failure == null) {
            outcome.complete(null);
        } else {
            outcome.completeExceptionally(Explanations.of(failure));
        }
    }
}
