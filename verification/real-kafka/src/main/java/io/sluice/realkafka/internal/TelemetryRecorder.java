package io.sluice.realkafka.internal;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.common.metrics.KafkaMetric;
import org.apache.kafka.common.metrics.MetricsReporter;
import org.apache.kafka.server.telemetry.ClientTelemetryExporter;
import org.apache.kafka.server.telemetry.ClientTelemetryExporterProvider;
import org.apache.kafka.server.telemetry.ClientTelemetryPayload;

/**
 * A plug-in for a broker's {@code metric.reporters} that writes each push of a client's metrics to a file, named {@code
 * CLIENT_ID.NUMBER.INSTANCE_ID.TERMINATING}.
 */
public final class TelemetryRecorder implements MetricsReporter, ClientTelemetryExporterProvider {
    /** The broker's setting that names the folder. */
    public static final String FOLDER = "telemetry.recorder.folder";

    private final AtomicInteger pushes = new AtomicInteger();
    private volatile Path folder = Path.of("");

    public TelemetryRecorder() {}

    @Override
    public void configure(Map<String, ?> settings) {
        folder = Path.of(String.valueOf(settings.get(FOLDER)));
    }

    @Override
    public ClientTelemetryExporter clientTelemetryExporter() {
        return (context, payload) -> record(context.authorizableRequestContext().clientId(), payload);
    }

    private void record(String clientId, ClientTelemetryPayload payload) {
        ByteBuffer data = payload.data().duplicate();
        byte[] bytes = new byte[data.remaining()];
        data.get(bytes);
        String name = "%s.%06d.%s.%b"
                .formatted(clientId, pushes.incrementAndGet(), payload.clientInstanceId(), payload.isTerminating());
        try {
            // The test must never see a file half written.
            Path partial = Files.write(folder.resolve("partial-" + name), bytes);
            Files.move(partial, folder.resolve(name), StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void init(List<KafkaMetric> metrics) {}

    @Override
    public void metricChange(KafkaMetric metric) {}

    @Override
    public void metricRemoval(KafkaMetric metric) {}

    @Override
    public void close() {}
}
