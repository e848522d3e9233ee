package io.sluice.examples;

import io.sluice.broker.BrokerNode;
import io.sluice.broker.MiniBroker;
import io.sluice.producer.KafkaProducer;
import io.sluice.producer.Producer;
import io.sluice.producer.ProducerBuilder.Acks;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.RecordMetadata;
import io.sluice.producer.StringSerializer;
import io.sluice.producer.VoidSerializer;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Kills a leader whose followers have fallen behind, and counts the acknowledged records that each level of {@code acks}
 * loses. Given an address it kills nothing, and shows what each level's acknowledgement says.
 */
public final class AcksLevels {
    private static final String TOPIC = "ledger";
    private static final int HALF = 500;
    private static final Map<Acks, String> SETTING =
            Map.of(Acks.NONE, "acks=0", Acks.LEADER, "acks=1", Acks.ALL, "acks=all");

    private AcksLevels() {}

    public static void main(String[] args) {
        for (Acks acks : Acks.values()) {
            System.out.println(
                    SETTING.get(acks) + ": " + (args.length > 0 ? sendOne(args[0], acks) : killLeader(acks)));
        }
    }

    private static String killLeader(Acks acks) {
        Set<String> acknowledged = ConcurrentHashMap.newKeySet();
        try (MiniBroker cluster = MiniBroker.builder().nodes(3).start();
                var producer = connect(cluster.bootstrapServers(), acks)) {
            cluster.createTopic(TOPIC, 1, Map.of("min.insync.replicas", "2"));
            sendHalf(producer, "replicated-", acknowledged);
            cluster.awaitRecords(TOPIC, HALF);

            BrokerNode leader = cluster.leader(TOPIC, 0);
            List<BrokerNode> followers = cluster.nodes().stream()
                    .filter(node -> node.id() != leader.id())
                    .toList();
            followers.forEach(BrokerNode::holdReplication);
            sendHalf(producer, "only-on-the-leader-", acknowledged);
            // Under acks=all no acknowledgement can come now, and that is what saves these records.
            producer.flush(acks == Acks.ALL ? Duration.ofMillis(200) : Duration.ofMinutes(1));

            leader.stop();
            followers.forEach(BrokerNode::resumeReplication);
            producer.flush();

            Set<String> lost = new HashSet<>(acknowledged);
            cluster.values(TOPIC).forEach(lost::remove);
            return acknowledged.size() + " acknowledged, " + lost.size() + " of them lost";
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // the callback gets the same outcome
    private static void sendHalf(Producer<Void, String> producer, String prefix, Set<String> acknowledged) {
        for (int i = 0; i < HALF; i++) {
            String entry = prefix + i;
            producer.send(new ProducerRecord<>(TOPIC, entry), (metadata, exception) -> {
                if (exception == null) acknowledged.add(entry);
            });
        }
    }

    private static String sendOne(String address, Acks acks) {
        try (var producer = connect(address, acks)) {
            RecordMetadata written =
                    producer.send(new ProducerRecord<>(TOPIC, "entry")).join();
            return written.hasOffset() ? "written at " + written : "sent, with no word from the broker";
        }
    }

    private static Producer<Void, String> connect(String address, Acks acks) {
        return KafkaProducer.builder(address).acks(acks).build(new VoidSerializer(), new StringSerializer());
    }
}
