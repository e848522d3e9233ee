package io.sluice.benchmarks.internal.load;

import io.sluice.producer.ByteArraySerializer;
import io.sluice.producer.KafkaProducer;
import io.sluice.producer.Producer;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.SendProcessor;
import java.io.IOException;
import java.time.Duration;
import reactor.adapter.JdkFlowAdapter;
import reactor.core.publisher.Flux;

/** As {@link FloodLoad}, from a Reactor stream through a {@link SendProcessor}. */
final class FlowLoad implements Load {
    private final Acknowledgements acknowledgements = new Acknowledgements();
    private final Producer<byte[], byte[]> producer;
    private final Payloads payloads;
    private final String topic;
    private double recordsPerSecond = 30_000;

    FlowLoad(Workload workload) {
        producer = new KafkaProducer<>(workload.settings(), new ByteArraySerializer(), new ByteArraySerializer());
        payloads = new Payloads(workload);
        topic = workload.topicNames().get(0);
    }

    @Override
    public Sample run(Duration length) throws IOException {
        int records = (int) Math.ceil(recordsPerSecond * length.toMillis() / 1e3);
        Flux<ProducerRecord<byte[], byte[]>> source = Flux.range(0, records)
                .map(record -> new ProducerRecord<>(topic, payloads.key(record), payloads.value(record)));
        var processor = new SendProcessor<>(producer);
        Meter meter = new Meter();
        JdkFlowAdapter.publisherToFlowPublisher(source).subscribe(processor);
        JdkFlowAdapter.flowPublisherToFlux(processor)
                .doOnNext(outcome -> acknowledgements.onOutcome(outcome.failure()))
                .blockLast();
        Sample sample = meter.stop(records);
        acknowledgements.check(records);
        recordsPerSecond = sample.orZero(Metric.THROUGHPUT);
        return sample;
    }
}
