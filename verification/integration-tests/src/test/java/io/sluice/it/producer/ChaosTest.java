package io.sluice.it.producer;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.realkafka.internal.Await;
import io.sluice.realkafka.internal.FaultyProxy;
import io.sluice.realkafka.internal.FaultyProxy.Fault;
import io.sluice.realkafka.internal.RealKafka;
import io.sluice.realkafka.internal.Topics;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.kafka.common.ElectionType;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Three real nodes with three replicas, under load and faults. A patient producer must deliver everything. An impatient
 * one gives up on records, and must tell the truth about each. {@code -Dsluice.chaos.rounds=20} is the long form.
 */
@Timeout(value = 1, unit = TimeUnit.HOURS)
class ChaosTest {
    private static final int ROUNDS = Integer.getInteger("sluice.chaos.rounds", 2);
    private static final int PARTITIONS = 6;
    private static final int THREADS = 4;
    private static final Map<String, Object> PATIENT = Map.of("batch.size", 4_096, "delivery.timeout.ms", 600_000);
    private static final Map<String, Object> IMPATIENT = Map.of(
            "compression.type", "lz4", "request.timeout.ms", 400, "delivery.timeout.ms", 800, "retry.backoff.ms", 20);

    private static RealKafka kafka;

    private final Topics topics = kafka.topics();
    private final Ledger patient = newLedger("patient");
    private final Ledger impatient = newLedger("impatient");

    @BeforeAll
    static void startCluster() {
        kafka = RealKafka.builder().nodes(3).start();
    }

    @AfterAll
    static void stopCluster() {
        kafka.close();
    }

    @Test
    void leadersAreKilledAndRestarted() {
        underLoad(kafka.bootstrapServers(), () -> {
            for (int round = 0; round < ROUNDS; round++) {
                int leader = topics.leader(patient.topic(), round % PARTITIONS);
                kafka.kill(leader);
                awaitProgress(patient);
                kafka.restart(leader);
                topics.awaitInSync(patient.topic());
                topics.awaitInSync(impatient.topic());
                // Handing leadership back is a fault of its own: requests waiting for replicas are refused.
                Await.until(
                        "leaders are elected",
                        () -> kafka.admin()
                                        .electLeaders(ElectionType.PREFERRED, null)
                                        .partitions()
                                        .get()
                                != null);
                awaitProgress(patient);
            }
        });
        auditBoth();
    }

    @Test
    void proxyCutsAndDelays() {
        long seed = Long.getLong("sluice.chaos.seed", System.nanoTime());
        System.out.println("-Dsluice.chaos.seed=" + seed);

        try (FaultyProxy proxy = kafka.openProxy()) {
            underLoad(proxy.bootstrapServers(), () -> {
                proxy.injectAtRandom(5, seed);
                for (int round = 1; round <= ROUNDS; round++) {
                    int times = 8 * round;
                    Await.until(
                            "each fault is caused " + times + " times",
                            () -> Stream.of(Fault.values()).allMatch(fault -> proxy.timesCaused(fault) >= times));
                }
                proxy.inject(() -> Fault.NONE);
            });
            Stream.of(Fault.values()).forEach(fault -> System.out.println(fault + ": " + proxy.timesCaused(fault)));
        }
        auditBoth();
    }

    private void underLoad(String bootstrapServers, Runnable faults) {
        Traffic patientTraffic = new Traffic(Producers.open(bootstrapServers, PATIENT), patient);
        Traffic impatientTraffic = new Traffic(Producers.open(bootstrapServers, IMPATIENT), impatient);
        try (patientTraffic;
                impatientTraffic) {
            awaitProgress(patient);
            faults.run();
            awaitProgress(patient);
            awaitProgress(impatient);
        }
    }

    private void auditBoth() {
        System.out.println(patient.summary() + "\n" + impatient.summary());
        assertThat(patient.failures()).isEmpty();
        assertThat(patient.audit(topics)).as(patient.summary()).isEmpty();
        assertThat(impatient.audit(topics)).as(impatient.summary()).isEmpty();
    }

    /** Waits until every partition has acknowledged a record beyond its present end. */
    private void awaitProgress(Ledger ledger) {
        topics.endOffsets(ledger.topic())
                .forEach((partition, end) -> Await.until(
                        partition + " acknowledges more records",
                        () -> ledger.lastOffset(partition.partition()) >= end));
    }

    private Ledger newLedger(String name) {
        return new Ledger(topics.fresh(name, PARTITIONS, Map.of("min.insync.replicas", "2")), THREADS);
    }
}
