package io.sluice.realkafka.internal;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A listener of a cluster, with its ports by node. They differ from the advertised ones when a proxy is in front. */
record Listener(
        String name, String protocol, String advertisedHost, List<Integer> ports, List<Integer> advertisedPorts) {
    static final String PLAIN = "PLAINTEXT";
    static final String PROXIED = "PROXIED";
    static final String CONTROLLER = "CONTROLLER";

    static Listener onFreePorts(String name, String protocol, String advertisedHost, int nodes) {
        List<Integer> ports = freePorts(nodes);
        return new Listener(name, protocol, advertisedHost, ports, name.equals(PROXIED) ? freePorts(nodes) : ports);
    }

    String bound(int node) {
        return name + "://" + Ports.HOST + ":" + ports.get(node);
    }

    String address(int node) {
        return advertisedHost + ":" + advertisedPorts.get(node);
    }

    String bootstrapServers() {
        return IntStream.range(0, ports.size()).mapToObj(this::address).collect(Collectors.joining(","));
    }

    private static List<Integer> freePorts(int count) {
        return IntStream.generate(Ports::free).limit(count).boxed().toList();
    }
}
