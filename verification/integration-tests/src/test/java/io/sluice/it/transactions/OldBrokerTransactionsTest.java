package io.sluice.it.transactions;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.producer.ConsumerGroupMetadata;
import io.sluice.producer.OffsetAndMetadata;
import io.sluice.producer.ProducerFencedException;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.TopicPartition;
import io.sluice.realkafka.internal.RealKafka;
import io.sluice.realkafka.internal.Release;
import java.util.Map;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@EnabledIfSystemProperty(named = "sluice.old.brokers", matches = "true")
class OldBrokerTransactionsTest {
    @ParameterizedTest
    @EnumSource(names = {"V2_1", "V2_8", "V3_9"})
    void commitsAbortsAndFences(Release release) {
        try (RealKafka kafka = RealKafka.builder().release(release).start()) {
            Ledger ledger = new Ledger(kafka);
            try (var first = ledger.startInstance()) {
                ledger.writeAndCommit(first);
                first.beginTransaction();
                ledger.write(first).join();
                ledger.abort(first);

                // A batch that the broker refuses leaves a gap in the sequence, which takes a new epoch.
                first.beginTransaction();
                ledger.write(first).join();
                var refused = first.send(new ProducerRecord<>(ledger.topic, 0, null, "x".repeat(30_000)));
                assertThatThrownBy(refused::join).hasMessageContaining("MESSAGE_TOO_LARGE");
                ledger.abort(first);

                first.beginTransaction();
                ledger.write(first);
                first.sendOffsetsToTransaction(
                        Map.of(new TopicPartition(ledger.topic, 0), new OffsetAndMetadata(1)),
                        new ConsumerGroupMetadata("readers"));
                ledger.commit(first);

                first.beginTransaction();
                ledger.write(first).join();
                try (var second = ledger.startInstance()) {
                    assertThatThrownBy(first::commitTransaction).isInstanceOf(ProducerFencedException.class);
                    ledger.writeAndCommit(second);
                }
            }
            ledger.assertReaderSeesExactlyWhatWasCommitted();
            PreparedStories.tokensKeepTheirOutcomes(kafka);
        }
    }
}
