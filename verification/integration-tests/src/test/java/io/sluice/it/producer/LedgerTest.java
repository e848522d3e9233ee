package io.sluice.it.producer;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.it.producer.Ledger.Violation;
import io.sluice.realkafka.internal.Await;
import io.sluice.realkafka.internal.FaultyProxy;
import io.sluice.realkafka.internal.FaultyProxy.Fault;
import io.sluice.realkafka.internal.RealKafka;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

/** The audit that the other tests trust must be able to fail. */
class LedgerTest {
    private final RealKafka kafka = RealKafka.shared();
    private final Ledger ledger = new Ledger(kafka.topics().fresh("ledger", 1), 1);

    @Test
    void findsTheDuplicatesOfALostResponseWithoutIdempotence() {
        try (FaultyProxy proxy = kafka.openProxy()) {
            AtomicReference<Fault> next = new AtomicReference<>(Fault.LOSE_RESPONSE);
            proxy.inject(() -> next.getAndSet(Fault.NONE));
            Traffic.burst(Producers.open(proxy.bootstrapServers(), Map.of("enable.idempotence", false)), ledger, 10);
        }

        assertThat(ledger.audit(kafka.topics())).containsKeys(Violation.DUPLICATED, Violation.NOT_WHERE_REPORTED);
    }

    @Test
    void findsRecordsThatLeftTheLog() {
        Traffic.burst(Producers.open(kafka.bootstrapServers(), Map.of()), ledger, 10);
        Await.result(kafka.admin()
                .deleteRecords(Map.of(new TopicPartition(ledger.topic(), 0), RecordsToDelete.beforeOffset(3)))
                .all());

        assertThat(ledger.audit(kafka.topics())).isEqualTo(Map.of(Violation.LOST, 3));
    }
}
