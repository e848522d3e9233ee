package io.sluice.apps.flink;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** A Flink cluster inside this JVM, for one job. It listens on loopback only. */
final class LocalCluster {
    private static final List<String> ADDRESSES = List.of(
            "rest.address",
            "rest.bind-address",
            "jobmanager.rpc.address",
            "jobmanager.bind-host",
            "taskmanager.host",
            "taskmanager.bind-host");

    private LocalCluster() {}

    static StreamExecutionEnvironment with(Map<String, String> options) {
        Map<String, String> all = new HashMap<>(options);
        ADDRESSES.forEach(address -> all.put(address, "127.0.0.1"));
        all.put("rest.bind-port", "0");
        return StreamExecutionEnvironment.createLocalEnvironment(1, Configuration.fromMap(all));
    }
}
