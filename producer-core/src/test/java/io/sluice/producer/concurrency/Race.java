package io.sluice.producer.concurrency;

import org.jetbrains.lincheck.Lincheck;

/** Runs a scenario under Lincheck's model checker, which tries its interleavings in turn and prints one that fails. */
final class Race {
    private Race() {}

    static void explore(int interleavings, Runnable scenario) {
        Lincheck.runConcurrentTest(Integer.getInteger("sluice.interleavings", interleavings), scenario);
    }

    /** Runs each piece of work on a thread of its own, and waits for them all. */
    static void together(Runnable... work) {
        Throwable[] thrown = new Throwable[work.length];
        Thread[] threads = new Thread[work.length];
        for (int i = 0; i < work.length; i++) {
            int index = i;
            threads[i] = new Thread(() -> {
                try {
                    work[index].run();
                } catch (RuntimeException | AssertionError failure) {
                    thrown[index] = failure;
                }
            });
            threads[i].start();
        }
        for (int i = 0; i < work.length; i++) {
            try {
                threads[i].join();
            } catch (InterruptedException interrupted) {
                throw new AssertionError(interrupted);
            }
            if (thrown[i] != null) throw new AssertionError(thrown[i]);
        }
    }

    /** Stands in for an assertion library, all of which the model checker would have to instrument. */
    static void check(boolean condition, String otherwise) {
        if (!condition) throw new AssertionError(otherwise);
    }
}
