package io.sluice.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.LinkedHashMap;
import org.apache.kafka.common.metrics.Gauge;
import org.apache.kafka.common.metrics.Monitorable;
import org.apache.kafka.common.metrics.PluginMetrics;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;

@DisabledIfSystemProperty(
        named = "expected.kafka.clients",
        matches = "(3|4\\.0)\\..*",
        disabledReason = "Monitorable came in 4.1")
class MonitorableTest extends BrokerFixture {
    @Test
    void aPluginsOwnMetricsJoinTheProducers() {
        var metrics = producer("value.serializer", Counting.class, "client.id", "till")
                .metrics();

        assertThat(metrics.values())
                .filteredOn(metric -> metric.metricName().name().equals("schemas"))
                .singleElement()
                .satisfies(metric -> {
                    assertThat(metric.metricName().tags())
                            .containsEntry("client-id", "till")
                            .containsEntry("config", "value.serializer");
                    assertThat(metric.metricValue()).isEqualTo(3);
                });
    }

    public static final class Counting extends StringSerializer implements Monitorable {
        @Override
        public void withPluginMetrics(PluginMetrics metrics) {
            Gauge<Integer> schemas = (config, now) -> 3;
            metrics.addMetric(metrics.metricName("schemas", "Schemas cached", new LinkedHashMap<>()), schemas);
        }
    }
}
