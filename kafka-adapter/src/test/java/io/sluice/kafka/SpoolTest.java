package io.sluice.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SpoolTest extends BrokerFixture {
    @TempDir
    Path spool;

    @Test
    void recordsOutliveAnOutageAndTheirProducer() throws Exception {
        broker.nodes().get(0).stop();
        var first = producer("spool.dir", spool.toString());
        assertThat(first.send(order("a")).get().hasOffset()).isFalse();
        assertThat(metric(first, "producer-metrics", "spool-records")).isEqualTo(1);
        var beside = producer("spool.dir", spool.toString());
        beside.send(order("a")).get();
        first.close();
        beside.close();

        broker.nodes().get(0).start();
        var second = producer("spool.dir", spool.toString());
        second.send(order("b"));

        assertThat(second.awaitBacklog(Duration.ofMinutes(1))).isTrue();
        assertThat(broker.values("orders")).containsExactly("a", "a", "b");
    }
}
