package io.sluice.benchmarks.internal.load;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;

/** Kafka Streams, copying one topic to another. */
public final class StreamsLoad extends PipelineLoad {
    private final String input = output + "-input";
    private final Acknowledgements acknowledgements = new Acknowledgements();
    private final Client feeder;

    StreamsLoad(Workload workload) throws IOException {
        super(workload);
        topics.create(List.of(input), workload.partitions(), Map.of("retention.ms", "600000"));
        feeder = new SluiceClient(Map.of("bootstrap.servers", workload.bootstrapServers()));
        start(
                System.getProperty("java.class.path"),
                StreamsLoad.class.getName(),
                workload.bootstrapServers(),
                input,
                output);
    }

    /** The application. It takes the bootstrap servers, the input topic and the output topic. */
    public static void main(String[] args) {
        Properties settings = new Properties();
        settings.put("bootstrap.servers", args[0]);
        settings.put("application.id", args[2]);
        settings.put("default.key.serde", Serdes.ByteArraySerde.class);
        settings.put("default.value.serde", Serdes.ByteArraySerde.class);
        StreamsBuilder copy = new StreamsBuilder();
        copy.stream(args[1]).to(args[2]);
        new KafkaStreams(copy.build(), settings).start();
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // The callback checks each outcome.
    void feed(int records) {
        Client.Outlet outlet = feeder.outlet(acknowledgements);
        for (int record = 0; record < records; record++) outlet.send(input, null, payloads, record);
        feeder.flush();
        acknowledgements.check(records);
    }
}
