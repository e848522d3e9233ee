package io.sluice.apps.flink;

import org.apache.flink.api.common.serialization.SimpleStringSchema;
import org.apache.flink.connector.kafka.sink.KafkaRecordSerializationSchema;
import org.apache.flink.connector.kafka.sink.KafkaSink;
import org.apache.flink.connector.kafka.sink.KafkaSinkBuilder;
import org.apache.flink.streaming.api.datastream.DataStream;

/** Writes a stream with {@code KafkaSink}. */
final class SinkWriter {
    private SinkWriter() {}

    static void write(DataStream<String> values, Stories.Target target) throws Exception {
        KafkaSinkBuilder<String> sink = KafkaSink.<String>builder()
                .setBootstrapServers(target.address())
                .setDeliveryGuarantee(target.guarantee())
                .setTransactionalIdPrefix(target.topic())
                .setRecordSerializer(KafkaRecordSerializationSchema.<String>builder()
                        .setTopic(target.topic())
                        .setValueSerializationSchema(new SimpleStringSchema())
                        .build());
        target.settings().forEach(sink::setProperty);
        if (target.pooling()) reuseTransactionalIds(sink);
        values.sinkTo(sink.build()).uid("kafka");
        values.getExecutionEnvironment().execute(target.topic());
    }

    /** By reflection, because this source is compiled against connector 3.4 too. */
    private static void reuseTransactionalIds(KafkaSinkBuilder<String> sink) throws ReflectiveOperationException {
        Class<?> strategy = Class.forName("org.apache.flink.connector.kafka.sink.TransactionNamingStrategy");
        KafkaSinkBuilder.class
                .getMethod("setTransactionNamingStrategy", strategy)
                .invoke(sink, strategy.getField("POOLING").get(null));
    }
}
