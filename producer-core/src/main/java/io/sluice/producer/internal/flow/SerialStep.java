package io.sluice.producer.internal.flow;

import java.util.concurrent.atomic.AtomicLong;

/** A step that any thread may ask for, but that never runs twice at once, nor inside itself. No one waits for it. */
final class SerialStep {
    private final Runnable step;
    private final AtomicLong asked = new AtomicLong();

    SerialStep(Runnable step) {
        this.step = step;
    }

    /** Runs the step, unless it is running: then its thread will run it once more, and this returns false. */
    boolean run() {
        if (asked.getAndIncrement() != 0) {
            return false;
        }
        long served = 1;
        do {
            step.run();
            served = asked.addAndGet(-served);
        } while (served != 0);
        return true;
    }
}
