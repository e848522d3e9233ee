package io.sluice.producer.internal.connection;

import io.sluice.producer.internal.connection.ConnectionFailure.Step;

/** An answer from the peer that will be the same next time. */
final class FinalRefusal extends Exception {
    private static final long serialVersionUID = 1L;

    private final Step step;

    FinalRefusal(Step step, String message) {
        super(message, null, false, false);
        this.step = step;
    }

    Step step() {
        return step;
    }
}
