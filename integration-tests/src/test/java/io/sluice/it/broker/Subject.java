package io.sluice.it.broker;

import io.sluice.broker.MiniBroker;
import io.sluice.realkafka.internal.RealKafka;
import io.sluice.realkafka.internal.Topics;
import java.util.Map;
import java.util.UUID;
import org.apache.kafka.clients.admin.Admin;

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

    static String freshName(String prefix) {
        return prefix + "-" + UUID.randomUUID();
    }

    private static final class Mini {
        static final MiniBroker BROKER = MiniBroker.start();
        static final Admin ADMIN = Admin.create(Map.of("bootstrap.servers", BROKER.bootstrapServers()));
    }
}
