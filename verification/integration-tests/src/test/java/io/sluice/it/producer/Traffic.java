package io.sluice.it.producer;

import io.sluice.producer.Producer;
import io.sluice.realkafka.internal.Await;
import io.sluice.realkafka.internal.Pace;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** Threads that send a ledger's records. Closing it stops them and closes their producer. */
final class Traffic implements AutoCloseable {
    private static final int TICKS_PER_SECOND = 50;
    private static final int RECORDS_PER_TICK = 10;

    private final Producer<String, String> producer;
    private final List<CompletableFuture<Void>> senders;
    private volatile boolean stopped;

    /** Sends steadily until closed. */
    Traffic(Producer<String, String> producer, Ledger ledger) {
        this.producer = producer;
        senders = onEachThread(ledger, thread -> {
            Pace pace = new Pace(TICKS_PER_SECOND);
            while (!stopped) {
                pace.awaitTick();
                IntStream.range(0, RECORDS_PER_TICK).forEach(unused -> ledger.sendNext(producer, thread));
            }
        });
    }

    /** Sends as fast as the producer takes records, then closes it. */
    static void burst(Producer<String, String> producer, Ledger ledger, int recordsPerThread) {
        try (producer) {
            onEachThread(
                            ledger,
                            thread -> IntStream.range(0, recordsPerThread)
                                    .forEach(unused -> ledger.sendNext(producer, thread)))
                    .forEach(Await::result);
        }
    }

    @Override
    public void close() {
        stopped = true;
        try (producer) {
            senders.forEach(Await::result);
        }
    }

    private static List<CompletableFuture<Void>> onEachThread(Ledger ledger, IntConsumer work) {
        return IntStream.range(0, ledger.threads())
                .mapToObj(thread ->
                        CompletableFuture.runAsync(() -> work.accept(thread), task -> new Thread(task).start()))
                .toList();
    }
}
