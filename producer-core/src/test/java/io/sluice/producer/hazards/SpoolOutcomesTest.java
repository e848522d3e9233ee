package io.sluice.producer.hazards;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.doThrow;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.verify;

import io.sluice.broker.Api;
import io.sluice.producer.DeadLetter;
import io.sluice.producer.Delivery;
import io.sluice.producer.KafkaProducer;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.Reason;
import io.sluice.producer.SpoolDelivery;
import io.sluice.producer.SpoolListener;
import io.sluice.producer.StringSerializer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** How an application with a spool learns what Kafka did with a record: from a listener, or by bypassing the spool. */
class SpoolOutcomesTest extends Story {
    private static final Duration LONG = Duration.ofMinutes(1);

    @TempDir
    Path spool;

    private final List<SpoolDelivery> deliveries = new CopyOnWriteArrayList<>();
    private final List<DeadLetter> deadLetters = new CopyOnWriteArrayList<>();
    private final SpoolListener recorder = new SpoolListener() {
        @Override
        public void onDelivered(SpoolDelivery delivery) {
            deliveries.add(delivery);
        }

        @Override
        public void onDeadLetter(DeadLetter letter) {
            deadLetters.add(letter);
        }
    };

    @BeforeEach
    void nameTheSpool() {
        extraSettings.put("spool.dir", spool.toString());
        extraSettings.put("spool.listeners", recorder);
    }

    @Test
    void listenerHearsEachOffsetOnceThoughAnAnswerIsLost() {
        start();
        broker.onNext(Api.PRODUCE).appendThenDisconnect();

        sendAll("a", "b", "c").forEach(CompletableFuture::join);
        send("d");

        assertThat(producer.awaitBacklog(LONG)).isTrue();
        assertThat(heardOffsets()).containsExactly(0L, 1L, 2L, 3L);
        assertThat(deliveries)
                .allMatch(delivery -> delivery.partition().toString().equals(ORDERS + "-0"));
    }

    @Test
    void listenerHearsOfWhatOtherProducersLeftInAnEarlierRun() {
        broker.createTopic("prices", 1, Map.of("cleanup.policy", "compact"));
        broker.node(0).stop();
        try (var first = withoutListener("first");
                var second = withoutListener("second")) {
            first.send(new ProducerRecord<>("prices", "tea", "3")).join();
            var keyless = new ProducerRecord<String, String>("prices", null, 1_700_000_000_000L, null, "4");
            keyless.headers().add("shop", "north".getBytes(UTF_8));
            second.send(keyless).join();
        }
        broker.node(0).start();

        start();

        assertThat(producer.awaitBacklog(LONG)).isTrue();
        assertThat(heardOffsets()).containsExactly(0L);
        assertThat(deadLetters).singleElement().satisfies(letter -> {
            assertThat(letter.reason()).isEqualTo(Reason.INVALID_RECORD);
            assertThat(letter.record().topic()).isEqualTo("prices");
            assertThat(letter.record().key()).isNull();
            assertThat(letter.record().value()).asString(UTF_8).isEqualTo("4");
            assertThat(letter.record().timestamp()).isEqualTo(1_700_000_000_000L);
            assertThat(letter.record().headers().lastHeader("shop").value())
                    .asString(UTF_8)
                    .isEqualTo("north");
        });
    }

    @Test
    void listenerThatThrowsStopsNeitherTheSpoolNorTheNextListener() {
        SpoolListener broken = mock(SpoolListener.class);
        doThrow(new IllegalStateException("broken")).when(broken).onDelivered(any());
        extraSettings.put("spool.listeners", List.of(broken, recorder));
        start();

        sendAll("a", "b");
        producer.close();

        assertThat(heardOffsets()).containsExactly(0L, 1L);
        verify(broken).close();
    }

    @Test
    void slowListenerDoesNotHoldUpTheBacklog() {
        CompletableFuture<Void> mayReturn = new CompletableFuture<>();
        extraSettings.put("spool.listeners", new SpoolListener() {
            @Override
            public void onDelivered(SpoolDelivery delivery) {
                mayReturn.join();
            }
        });
        start("batch.size=1");

        sendAll("a", "b", "c");

        assertThat(broker.awaitRecords(ORDERS, 3)).hasSize(3);
        mayReturn.complete(null);
    }

    @Test
    void bypassingTopicGetsKafkasOwnOutcomesExactlyOnce() {
        broker.createTopic("prices", 1, Map.of("cleanup.policy", "compact"));
        start("topic.prices.spool.bypass=true");
        broker.onNext(Api.PRODUCE).appendThenDisconnect();

        assertThat(producer.send(new ProducerRecord<>("prices", "tea", "3"))
                        .join()
                        .offset())
                .isZero();
        assertFailed(send("prices", 0, "keyless"), Reason.INVALID_RECORD, Delivery.NOT_WRITTEN);
        assertThat(send("spooled").join().hasOffset()).isFalse();

        assertThat(producer.awaitBacklog(LONG)).isTrue();
        assertThat(broker.values("prices")).containsExactly("3");
        assertThat(deadLetters).isEmpty();
    }

    @Test
    void bypassingTopicFailsInAnOutageThatTheOthersOutlive() {
        broker.createTopic("quotes", 1);
        broker.node(0).stop();
        start("topic.quotes.spool.bypass=true");

        var quote = producer.send(new ProducerRecord<>("quotes", "stale by now"));
        send("order").join();
        skip(A_DAY);

        assertFailed(quote, Reason.TIMED_OUT, Delivery.NOT_WRITTEN);
        broker.node(0).start();
        skip(Duration.ofMinutes(1));
        assertThat(producer.awaitBacklog(LONG)).isTrue();
        assertThat(log()).containsExactly("order");
        assertThat(broker.records("quotes")).isEmpty();
    }

    @Test
    void backlogOfATopicThatNowBypassesStillDrains() {
        broker.node(0).stop();
        try (var earlier = withoutListener("earlier")) {
            earlier.send(new ProducerRecord<>(ORDERS, 0, null, "old")).join();
        }
        broker.node(0).start();

        start("spool.bypass=true");

        assertThat(send("new").join().hasOffset()).isTrue();
        assertThat(producer.awaitBacklog(LONG)).isTrue();
        assertThat(log()).containsExactlyInAnyOrder("old", "new");
    }

    private KafkaProducer<String, String> withoutListener(String clientId) {
        Map<String, Object> settings = Map.of(
                "bootstrap.servers", broker.bootstrapServers(), "spool.dir", spool.toString(), "client.id", clientId);
        return new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
    }

    private List<Long> heardOffsets() {
        return deliveries.stream()
                .flatMap(delivery -> LongStream.rangeClosed(delivery.firstOffset(), delivery.lastOffset())
                        .boxed())
                .toList();
    }
}
