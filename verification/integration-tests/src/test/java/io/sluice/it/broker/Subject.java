package io.sluice.it.broker;

import io.sluice.broker.MiniBroker;
import io.sluice.realkafka.internal.Await;
import io.sluice.realkafka.internal.RealKafka;
import io.sluice.realkafka.internal.Topics;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.config.ConfigResource;

/** A one-node cluster that a suite is run against. Both are shared by all tests, which use names of their own. */
enum Subject {
    REAL_KAFKA,
    MINI_BROKER;

    String bootstrapServers() {
        return this == REAL_KAFKA ? RealKafka.shared().bootstrapServers() : Mini.BROKER.bootstrapServers();
    }

    Admin admin() {
        return this == REAL_KAFKA ? RealKafka.shared().admin() : Mini.ADMIN;
    }

    Topics topics() {
        return new Topics(admin(), bootstrapServers(), 1);
    }

    /** Real Kafka applies the change a moment after this returns. */
    void configure(String topic, String key, String value) {
        var change = new AlterConfigOp(new ConfigEntry(key, value), AlterConfigOp.OpType.SET);
        Await.result(admin().incrementalAlterConfigs(
                        Map.of(new ConfigResource(ConfigResource.Type.TOPIC, topic), List.of(change)))
                .all());
    }

    static String freshName(String prefix) {
        return prefix + "-" + UUID.randomUUID();
    }

    private static final class Mini {
        static final MiniBroker BROKER = MiniBroker.start();
        static final Admin ADMIN = Admin.create(Map.of("bootstrap.servers", BROKER.bootstrapServers()));
    }
}
