package io.sluice.cli.internal.produce;

import io.sluice.cli.internal.common.ProgressLine;
import io.sluice.cli.internal.common.Terminal;
import io.sluice.cli.internal.input.Source;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Redraws the status line several times a second, from a thread of its own. */
final class Progress {
    private static final long REDRAW_MILLIS = 200;

    private final CountDownLatch stopped = new CountDownLatch(1);
    private final Terminal terminal;
    private final Thread thread;

    Progress(
            Terminal terminal,
            List<Source> sources,
            ReadLoop readLoop,
            Acknowledgements acknowledgements,
            Failures failures) {
        this.terminal = terminal;
        boolean sized = sources.stream().allMatch(source -> source.size() >= 0);
        long totalBytes = sized ? sources.stream().mapToLong(Source::size).sum() : -1;
        long startNanos = System.nanoTime();
        thread = new Thread(
                () -> redraw(() -> ProgressLine.describe(
                        terminal.columns(),
                        readLoop.bytesRead(),
                        totalBytes,
                        acknowledgements.records(),
                        failures.count(),
                        (System.nanoTime() - startNanos) / 1e9)),
                "sluice-progress");
        thread.setDaemon(true);
        thread.start();
    }

    private void redraw(Supplier<String> status) {
        try {
            while (!stopped.await(REDRAW_MILLIS, TimeUnit.MILLISECONDS)) terminal.showStatus(status.get());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    void stop() {
        stopped.countDown();
        try {
            thread.join();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        terminal.clearStatus();
    }
}
