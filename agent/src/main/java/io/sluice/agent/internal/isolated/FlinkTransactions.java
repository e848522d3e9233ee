package io.sluice.agent.internal.isolated;

import io.sluice.kafka.internal.ResumableTransactions;
import java.util.function.BiConsumer;
import java.util.function.Function;

/**
 * What Flink's subclass of {@code KafkaProducer} takes for Apache's {@code TransactionManager}, and for the objects in
 * its fields. Reading a field calls {@link #apply}, and writing one {@link #accept}: see {@code FlinkProducerRewriter}.
 */
final class FlinkTransactions implements Function<String, Object>, BiConsumer<String, Object> {
    private final ResumableTransactions transactions;

    FlinkTransactions(ResumableTransactions transactions) {
        this.transactions = transactions;
    }

    @Override
    public Object apply(String field) {
        return switch (field) {
            case "producerIdAndEpoch", "txnPartitionMap" -> this;
            case "producerId" -> Long.valueOf(transactions.producerId());
            case "epoch" -> Short.valueOf(transactions.epoch());
            default -> throw unknown(field);
        };
    }

    @Override
    public void accept(String field, Object value) {
        switch (field) {
            case "transactionalId" -> transactions.setTransactionalId((String) value);
            case "producerIdAndEpoch" -> resume(value);
            case "currentState", "transactionStarted" -> {
                // Flink sets these along with the two above, which have put Sluice in the matching state already.
            }
            default -> throw unknown(field);
        }
    }

    /** Takes Apache's {@code ProducerIdAndEpoch}, which is not public API and so is not named here. */
    private void resume(Object idAndEpoch) {
        try {
            transactions.resume(
                    idAndEpoch.getClass().getField("producerId").getLong(idAndEpoch),
                    idAndEpoch.getClass().getField("epoch").getShort(idAndEpoch));
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("Sluice cannot read the transaction that Flink resumes", e);
        }
    }

    private static IllegalStateException unknown(String field) {
        return new IllegalStateException("Flink uses the field " + field
                + " of Apache's TransactionManager in a way that Sluice does not know; set sluice.enabled=false");
    }
}
