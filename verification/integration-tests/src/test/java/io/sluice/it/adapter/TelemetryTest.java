package io.sluice.it.adapter;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.binder.kafka.KafkaClientMetrics;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.propagation.W3CTraceContextPropagator;
import io.opentelemetry.context.propagation.ContextPropagators;
import io.opentelemetry.instrumentation.kafkaclients.v2_6.KafkaTelemetry;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import io.opentelemetry.sdk.metrics.SdkMeterProvider;
import io.opentelemetry.sdk.testing.exporter.InMemoryMetricReader;
import io.opentelemetry.sdk.testing.exporter.InMemorySpanExporter;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.data.SpanData;
import io.opentelemetry.sdk.trace.export.SimpleSpanProcessor;
import io.sluice.kafka.SluiceProducer;
import io.sluice.realkafka.internal.Await;
import io.sluice.realkafka.internal.RealKafka;
import java.util.Map;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class TelemetryTest {
    private final String topic = RealKafka.shared().topics().fresh("telemetry", 1);
    private final InMemorySpanExporter spans = InMemorySpanExporter.create();
    private final InMemoryMetricReader readings = InMemoryMetricReader.create();
    private final OpenTelemetrySdk sdk = OpenTelemetrySdk.builder()
            .setTracerProvider(SdkTracerProvider.builder()
                    .addSpanProcessor(SimpleSpanProcessor.create(spans))
                    .build())
            .setMeterProvider(
                    SdkMeterProvider.builder().registerMetricReader(readings).build())
            .setPropagators(ContextPropagators.create(W3CTraceContextPropagator.getInstance()))
            .build();
    private final KafkaTelemetry telemetry = KafkaTelemetry.create(sdk);

    @AfterEach
    void stop() {
        sdk.close();
    }

    @Test
    void micrometerBindsLiveMetersUnderTheirUsualNames() throws Exception {
        var meters = new SimpleMeterRegistry();
        try (Producer<String, String> producer = Client.SLUICE.open();
                var binder = new KafkaClientMetrics(producer)) {
            producer.send(new ProducerRecord<>(topic, "before binding")).get();
            binder.bindTo(meters);
            producer.send(new ProducerRecord<>(topic, "after")).get();

            assertThat(meters.get("kafka.producer.topic.record.send.total")
                            .tag("topic", topic)
                            .functionCounter()
                            .count())
                    .isEqualTo(2);
            assertThat(meters.get("kafka.producer.node.request.latency.avg").gauges())
                    .anyMatch(gauge -> gauge.value() > 0);
            assertThat(meters.get("kafka.producer.buffer.total.bytes").gauge().value())
                    .isEqualTo(32 * 1024 * 1024);
            assertThat(meters.get("kafka.producer.topic.delivery.latency.p99")
                            .gauge()
                            .value())
                    .isPositive();
            assertThat(meters.get("kafka.producer.failure.record.failure.total")
                            .tag("reason", "timed_out")
                            .functionCounter()
                            .count())
                    .isZero();
        }
    }

    @Test
    void openTelemetrysWrapperCarriesTheTraceInAHeader() throws Exception {
        try (Producer<String, String> producer = telemetry.wrap(Client.SLUICE.open("client.id", "traced"))) {
            producer.send(new ProducerRecord<>(topic, "v")).get();
        }
        assertThatTheRecordCarriesItsSpan();
    }

    @Test
    void openTelemetrysInterceptorAndReporterWorkFromSettings() throws Exception {
        Map<String, Object> settings = Client.settings("client.id", "traced");
        settings.putAll(telemetry.producerInterceptorConfigProperties());
        settings.putAll(telemetry.metricConfigProperties());
        try (Producer<String, String> producer = new SluiceProducer<>(settings)) {
            producer.send(new ProducerRecord<>(topic, "v")).get();

            Await.until(
                    "the reporter has the topic's count",
                    () -> readings.collectAllMetrics().stream()
                            .filter(metric -> metric.getName().equals("kafka.producer.record_send_total"))
                            .flatMap(metric -> metric.getDoubleSumData().getPoints().stream())
                            .anyMatch(point -> point.getValue() == 1
                                    && point.getAttributes().asMap().containsValue(topic)));
        }
        assertThatTheRecordCarriesItsSpan();
    }

    private void assertThatTheRecordCarriesItsSpan() {
        assertThat(spans.getFinishedSpanItems()).hasSize(1);
        SpanData span = spans.getFinishedSpanItems().get(0);
        assertThat(span.getKind()).isEqualTo(SpanKind.PRODUCER);
        assertThat(span.getAttributes().asMap()).containsValue("traced");
        assertThat(RealKafka.shared()
                        .topics()
                        .read(topic)
                        .get(0)
                        .headers()
                        .lastHeader("traceparent")
                        .value())
                .asString(UTF_8)
                .contains(span.getTraceId(), span.getSpanId());
    }
}
