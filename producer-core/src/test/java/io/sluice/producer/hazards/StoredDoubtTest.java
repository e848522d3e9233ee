package io.sluice.producer.hazards;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.Api;
import io.sluice.broker.KafkaError;
import io.sluice.idempotence.internal.sequence.ProducerId;
import io.sluice.producer.ProducerProbe;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Release 0.2.0 wrote these directories, each with runs in doubt under producer id 4242 and epoch 3. They are drained into
 * a broker that has some of those runs already, so sending a run under any other numbers shows as a duplicate. Neither the
 * directories nor what is expected here may ever change.
 *
 * <table>
 *   <caption>The runs, by first sequence number. One record without numbers, "waiting", follows them.</caption>
 *   <tr><td>{@code spool-format-1-runs}<td>10: a1 a2; 12: b; 13: c1 c2
 *   <tr><td>{@code spool-format-1-probed}<td>10: a1 a2 a3, being probed; 13: b
 *   <tr><td>{@code spool-format-1-gap}<td>10 went to the dead-letter file; 11: a1 a2; 13: b
 * </table>
 */
class StoredDoubtTest extends Story {
    private static final ProducerId STORED_ID = new ProducerId(4242, (short) 3);

    @TempDir
    Path spool;

    @BeforeEach
    void writeWhatWasSettled() {
        startAndWriteFirst(LONG_LINGER);
        brokerHas(9, "settled");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3})
    void runsAreWrittenOnceHoweverManyTheBrokerHas(int written) throws Exception {
        if (written > 0) brokerHas(10, "a1", "a2");
        if (written > 1) brokerHas(12, "b");
        if (written > 2) brokerHas(13, "c1", "c2");

        assertThat(drain("runs")).containsExactly("a1", "a2", "b", "c1", "c2", "waiting");
    }

    @Test
    void runsAreWrittenOnceAtARestartedBrokerThatRecognisesOnlyTheLast() throws Exception {
        brokerHas(10, "a1", "a2");
        brokerHas(12, "b");
        brokerHas(13, "c1", "c2");
        broker.onNext(2, Api.PRODUCE).failWith(KafkaError.OUT_OF_ORDER_SEQUENCE_NUMBER);

        assertThat(drain("runs")).containsExactly("a1", "a2", "b", "c1", "c2", "waiting");
    }

    /** Release 0.2.0 had several runs on the wire, and a broker that had forgotten it could take just a later one. */
    @Test
    void aRunIsNotLostWhenTheBrokerTookOnlyTheOnesAfterIt() throws Exception {
        broker.forgetProducers(ORDERS);
        brokerHas(12, "b");

        assertThat(drain("runs")).endsWith("a1", "a2", "b", "c1", "c2", "waiting");
    }

    @Test
    void aProbedRunThatTheBrokerLacksIsWrittenOnce() throws Exception {
        assertThat(drain("probed")).containsExactly("a1", "a2", "a3", "b", "waiting");
    }

    @Test
    void aProbeThatTheBrokerHasIsWrittenOnce() throws Exception {
        brokerHas(10, "a1");

        assertThat(drain("probed")).containsExactly("a1", "a2", "a3", "b", "waiting");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aProbedRunThatTheBrokerHasWholeIsWrittenOnce(boolean hasTheNextToo) throws Exception {
        brokerHas(10, "a1", "a2", "a3");
        if (hasTheNextToo) brokerHas(13, "b");

        assertThat(drain("probed")).containsExactly("a1", "a2", "a3", "b", "waiting");
    }

    @Test
    void runsBehindAGapThatKeptThemOutAreWrittenOnce() throws Exception {
        assertThat(drain("gap")).containsExactly("a1", "a2", "b", "waiting");
    }

    @Test
    void runsBehindAGapThatTheBrokerHadFilledAreWrittenOnce() throws Exception {
        brokerHas(10, "refused");
        brokerHas(11, "a1", "a2");

        assertThat(drain("gap")).containsExactly("refused", "a1", "a2", "b", "waiting");
    }

    @Test
    void behindAGapALaterRunIsNoProofEvenAtTheOffsetThatWouldFit() throws Exception {
        sendAll("another", "writer");
        producer.flush();
        broker.forgetProducers(ORDERS);
        brokerHas(13, "b");

        assertThat(drain("gap")).endsWith("a1", "a2", "b", "waiting");
    }

    /** Writes one batch as the producer that left the directory did. */
    private void brokerHas(int sequence, String... values) {
        ProducerId own = ProducerProbe.producerId(producer, ORDERS);
        int ownSequence = ProducerProbe.nextSequence(producer, ORDERS);
        ProducerProbe.numberAs(producer, ORDERS, STORED_ID, sequence);
        var futures = sendAll(values);
        producer.flush();
        assertThat(offsets(futures)).hasSize(values.length);
        assertThat(ProducerProbe.producerId(producer, ORDERS)).isEqualTo(STORED_ID);
        ProducerProbe.numberAs(producer, ORDERS, own, ownSequence);
    }

    /** Returns what the log then holds after "first" and "settled". */
    private List<String> drain(String name) throws Exception {
        producer.close();
        Path stored = Path.of(getClass().getResource("/spool-format-1-" + name).toURI());
        for (String file : stored.toFile().list()) Files.copy(stored.resolve(file), spool.resolve(file));
        start("spool.dir=" + spool);
        assertThat(producer.awaitBacklog(Duration.ofMinutes(1))).isTrue();
        return log().subList(2, log().size());
    }
}
