package io.sluice.benchmarks.internal.load;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadFactory;

/** Sends as fast as the producer takes records. A run ends when the last is acknowledged. */
final class FloodLoad implements Load {
    private static final int RECORDS_PER_CALL = 500;

    private final Client client;
    private final Acknowledgements acknowledgements = new Acknowledgements();
    private final Client.Outlet outlet;
    private final Payloads payloads;
    private final String[] topics;
    private final int threads;
    // The threads outlive a run, or what they allocated would not be counted.
    private final ExecutorService pool;
    private double recordsPerSecond = 30_000;

    FloodLoad(Client client, Workload workload, Payloads payloads) throws ReflectiveOperationException {
        this.client = client;
        outlet = client.outlet(acknowledgements);
        this.payloads = payloads;
        topics = workload.topicNames().toArray(String[]::new);
        threads = workload.threads();
        pool = Executors.newFixedThreadPool(
                threads, workload.usesVirtualThreads() ? virtualThreads() : Executors.defaultThreadFactory());
    }

    @Override
    public Sample run(Duration length) throws Exception {
        Meter meter = new Meter();
        Sample sample = meter.stop(send(recordsPerSecond * length.toMillis() / 1e3));
        recordsPerSecond = sample.orZero(Metric.THROUGHPUT);
        return sample;
    }

    /** Sends about so many records, waits until all are acknowledged, and returns how many they were. */
    long send(double wishedRecords) throws InterruptedException, ExecutionException {
        int recordsPerThread = (int) Math.ceil(wishedRecords / threads);
        long records = (long) recordsPerThread * threads;
        CountDownLatch allRunning = new CountDownLatch(threads);
        List<Callable<Boolean>> tasks = new ArrayList<>();
        for (int thread = 0; thread < threads; thread++) {
            int first = thread * recordsPerThread;
            tasks.add(() -> {
                allRunning.countDown();
                allRunning.await();
                sendAll(first, first + recordsPerThread);
                return true;
            });
        }
        for (Future<Boolean> task : pool.invokeAll(tasks)) {
            task.get();
        }
        client.flush();
        acknowledgements.check(records);
        return records;
    }

    /** In many short calls, so that the JIT compiles the loop once and does not throw it away when it first ends. */
    private void sendAll(int first, int end) {
        for (int from = first; from < end; from += RECORDS_PER_CALL) {
            sendSome(from, Math.min(end, from + RECORDS_PER_CALL));
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback checks each outcome.
    private void sendSome(int first, int end) {
        int topic = first % topics.length;
        for (int record = first; record < end; record++) {
            outlet.send(topics[topic], null, payloads, record);
            topic = topic + 1 == topics.length ? 0 : topic + 1;
        }
    }

    /** By reflection, because this is compiled for Java 17. */
    private static ThreadFactory virtualThreads() throws ReflectiveOperationException {
        Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
        return (ThreadFactory)
                Class.forName("java.lang.Thread$Builder").getMethod("factory").invoke(builder);
    }
}
