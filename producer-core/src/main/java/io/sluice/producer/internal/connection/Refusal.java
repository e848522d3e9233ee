package io.sluice.producer.internal.connection;

import io.sluice.producer.internal.connection.ConnectionFailure.Step;

/** An answer from the peer that will be the same next time. */
final class Refusal extends Exception {
    private static final long serialVersionUID = 1L;

    private final Step step;

    Refusal(Step step, String message) {
        super(message, null, false, false);
        this.step = step;
    }

    Step step() {
        return step;
    }
}
