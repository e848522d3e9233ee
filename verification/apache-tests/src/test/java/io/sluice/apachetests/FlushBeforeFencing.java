package io.sluice.apachetests;

import static org.mockito.AdditionalAnswers.delegatesTo;
import static org.mockito.Mockito.doAnswer;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.withSettings;

import java.util.Set;
import kafka.api.TransactionsTest;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.junit.jupiter.api.extension.BeforeTestExecutionCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.mockito.MockMakers;

/**
 * Settles a race in three tests. Each sends two records without waiting, fences their producer, and expects the error
 * that follows if the records got there first. Apache's 3.9 client has a head start, as its first {@code send} waits for
 * metadata and it does not linger. This flushes the first producer before the second one fences it, as later versions
 * of two of these tests do themselves. {@code -Dfencing.race} leaves the race in.
 */
public final class FlushBeforeFencing implements BeforeTestExecutionCallback {
    private static final Set<String> TESTS =
            Set.of("testFencingOnCommit", "testFencingOnSend", "testFencingOnSendOffsets");

    @Override
    public void beforeTestExecution(ExtensionContext context) {
        if (!Boolean.getBoolean("fencing.race")
                && context.getRequiredTestInstance() instanceof TransactionsTest test
                && TESTS.contains(context.getRequiredTestMethod().getName())) {
            var producers = test.transactionalProducers();
            producers.update(1, flushingFirst(producers.apply(0), producers.apply(1)));
        }
    }

    @SuppressWarnings("unchecked") // a class literal has no type arguments
    private static <K, V> KafkaProducer<K, V> flushingFirst(KafkaProducer<K, V> first, KafkaProducer<K, V> second) {
        KafkaProducer<K, V> wrapper = mock(
                KafkaProducer.class,
                withSettings().mockMaker(MockMakers.SUBCLASS).defaultAnswer(delegatesTo(second)));
        doAnswer(call -> {
                    first.flush();
                    second.initTransactions();
                    return null;
                })
                .when(wrapper)
                .initTransactions();
        return wrapper;
    }
}
