package io.sluice.benchmarks.internal.load;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.HdrHistogram.AtomicHistogram;
import org.HdrHistogram.Histogram;

/** Each thread waits for its record before it sends the next. */
final class SynchronousLoad implements Load {
    private static final int RECORDS_BETWEEN_THREADS = 1_000;

    private final Acknowledgements acknowledgements = new Acknowledgements();
    private final Histogram latencyNanos =
            new AtomicHistogram(Duration.ofMinutes(5).toNanos(), 3);
    private final Client client;
    private final Client.Outlet outlet;
    private final Payloads payloads;
    private final String topic;
    private final int threads;
    private final ExecutorService pool;

    SynchronousLoad(Client client, Workload workload) {
        this.client = client;
        outlet = client.outlet(acknowledgements);
        payloads = new Payloads(workload);
        topic = workload.topicNames().get(0);
        threads = workload.threads();
        pool = Executors.newFixedThreadPool(threads);
    }

    @Override
    public Sample run(Duration length) throws Exception {
        latencyNanos.reset();
        Meter meter = new Meter();
        long endNanos = System.nanoTime() + length.toNanos();
        List<Future<Integer>> senders = new ArrayList<>();
        for (int thread = 0; thread < threads; thread++) {
            int first = thread * RECORDS_BETWEEN_THREADS;
            senders.add(pool.submit(() -> sendUntil(endNanos, first)));
        }
        long records = 0;
        for (Future<Integer> sender : senders) records += sender.get();
        Sample sample = meter.stop(records, latencyNanos);
        client.flush();
        acknowledgements.check(records);
        return sample;
    }

    private int sendUntil(long endNanos, int first) throws ExecutionException, InterruptedException {
        int record = first;
        while (System.nanoTime() - endNanos < 0) latencyNanos.recordValue(timeOne(record++));
        return record - first;
    }

    private long timeOne(int record) throws ExecutionException, InterruptedException {
        long startNanos = System.nanoTime();
        outlet.send(topic, null, payloads, record).get();
        return System.nanoTime() - startNanos;
    }
}
