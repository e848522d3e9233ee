package io.sluice.producer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Flow;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.reactivestreams.tck.TestEnvironment;
import org.reactivestreams.tck.flow.IdentityFlowProcessorVerification;

/**
 * Runs the Reactive Streams TCK on a processor, a real producer and the mini-broker. The TCK is written for TestNG; its
 * test methods are called from here, so that JUnit stays the only runner, and one that the TCK skips fails.
 */
class SendProcessorTckTest extends ProducerStory {
    /** How long a signal may take. A test that passes never waits this long. */
    private static final long SIGNAL_MILLIS = 30_000;

    /** How long to watch for a signal that must not come. Load can make this miss a fault, but not invent one. */
    private static final long SILENCE_MILLIS = 30;

    private static final long GC_MILLIS = 1_000;

    /** Rules for which the TCK has no test, and those for processors that serve several subscribers. */
    private static final List<String> NOT_APPLICABLE = List.of(
            "untested_",
            "optional_spec111_",
            "required_spec104_mustCallOnErrorOnAllItsSubscribers",
            "required_mustRequestFromUpstreamForElementsThatHaveBeenRequestedLongAgo");

    private final ExecutorService threads = Executors.newCachedThreadPool();

    @AfterEach
    void stopThreads() {
        threads.shutdownNow();
    }

    @TestFactory
    Stream<DynamicTest> theProcessorKeepsTheRules() {
        Producer<String, String> producer = producer(builder -> builder.linger(Duration.ZERO));
        producer.send(new ProducerRecord<>("orders", "connects")).join();
        List<Method> tests = Arrays.stream(Verification.class.getMethods())
                .filter(method -> method.isAnnotationPresent(org.testng.annotations.Test.class))
                .filter(method -> NOT_APPLICABLE.stream().noneMatch(method.getName()::startsWith))
                .sorted(Comparator.comparing(Method::getName))
                .toList();

        assertThat(tests).hasSize(41);
        return tests.stream().map(test -> dynamicTest(test.getName(), () -> run(test, new Verification(producer))));
    }

    private static void run(Method test, Verification verification) throws Throwable {
        verification.setUp();
        try {
            test.invoke(verification);
        } catch (InvocationTargetException failed) {
            throw failed.getCause();
        }
    }

    /** Public for the sake of {@link Method#invoke}. */
    public final class Verification extends IdentityFlowProcessorVerification<ProducerRecord<String, String>> {
        private final Producer<String, String> producer;

        Verification(Producer<String, String> producer) {
            super(new TestEnvironment(SIGNAL_MILLIS, SILENCE_MILLIS, SILENCE_MILLIS), GC_MILLIS);
            this.producer = producer;
        }

        @Override
        protected Flow.Processor<ProducerRecord<String, String>, ProducerRecord<String, String>>
                createIdentityFlowProcessor(int bufferSize) {
            return new BackToRecords(new SendProcessor<>(producer, threads, bufferSize));
        }

        @Override
        protected Flow.Publisher<ProducerRecord<String, String>> createFailedFlowPublisher() {
            var processor = createIdentityFlowProcessor(1);
            processor.onError(new IllegalStateException("the source failed"));
            return processor;
        }

        @Override
        public ProducerRecord<String, String> createElement(int number) {
            return new ProducerRecord<>("orders", Integer.toString(number));
        }

        @Override
        public ExecutorService publisherExecutorService() {
            return threads;
        }

        @Override
        public long maxSupportedSubscribers() {
            return 1;
        }
    }

    /** The TCK wants out what it put in. This unwraps each outcome, and passes every other signal on untouched. */
    private record BackToRecords(SendProcessor<String, String> processor)
            implements Flow.Processor<ProducerRecord<String, String>, ProducerRecord<String, String>> {
        @Override
        public void subscribe(Flow.Subscriber<? super ProducerRecord<String, String>> subscriber) {
            processor.subscribe(subscriber == null ? null : new Unwrapping(subscriber));
        }

        @Override
        public void onSubscribe(Flow.Subscription subscription) {
            processor.onSubscribe(subscription);
        }

        @Override
        public void onNext(ProducerRecord<String, String> record) {
            processor.onNext(record);
        }

        @Override
        public void onError(Throwable error) {
            processor.onError(error);
        }

        @Override
        public void onComplete() {
            processor.onComplete();
        }
    }

    private record Unwrapping(Flow.Subscriber<? super ProducerRecord<String, String>> subscriber)
            implements Flow.Subscriber<RecordOutcome<String, String>> {
        @Override
        public void onSubscribe(Flow.Subscription subscription) {
            subscriber.onSubscribe(subscription);
        }

        @Override
        public void onNext(RecordOutcome<String, String> outcome) {
            subscriber.onNext(outcome.record());
        }

        @Override
        public void onError(Throwable error) {
            subscriber.onError(error);
        }

        @Override
        public void onComplete() {
            subscriber.onComplete();
        }
    }
}
