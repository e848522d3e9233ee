package io.sluice.apps.flinksql;

import io.sluice.apps.flink.Stories;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.TableDescriptor;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;

/** {@link Stories}, with {@code INSERT INTO} a Kafka table as the sink. */
public final class SqlStories {
    private SqlStories() {}

    public static void main(String[] args) throws Exception {
        Stories.run(SqlStories::write, args);
    }

    private static void write(DataStream<String> numbers, Stories.Target target) throws Exception {
        TableDescriptor.Builder kafka = TableDescriptor.forConnector("kafka")
                .schema(Schema.newBuilder().column("f0", DataTypes.STRING()).build())
                .format("raw")
                .option("topic", target.topic())
                .option("properties.bootstrap.servers", target.address())
                .option("sink.delivery-guarantee", target.guarantee().toString())
                .option("sink.transactional-id-prefix", target.topic());
        target.settings().forEach((name, value) -> kafka.option("properties." + name, value));

        StreamTableEnvironment tables = StreamTableEnvironment.create(numbers.getExecutionEnvironment());
        tables.createTemporaryView("numbers", numbers);
        tables.createTemporaryTable("kafka", kafka.build());
        tables.executeSql("INSERT INTO kafka SELECT * FROM numbers").await();
    }
}
