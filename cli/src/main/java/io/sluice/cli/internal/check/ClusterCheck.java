package io.sluice.cli.internal.check;

import io.sluice.producer.internal.config.SecuritySettings;
import io.sluice.producer.internal.config.Settings;
import io.sluice.producer.internal.connection.BrokerConnection;
import io.sluice.producer.internal.connection.ConnectionFailure;
import io.sluice.producer.internal.connection.ConnectionFailure.Step;
import io.sluice.producer.internal.connection.UnsupportedVersionFailure;
import io.sluice.protocol.internal.message.BrokerEndpoint;
import io.sluice.protocol.internal.message.MetadataRequest;
import io.sluice.protocol.internal.message.MetadataResponse;
import io.sluice.protocol.internal.wire.ApiKey;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Walks a producer's way into the cluster: a bootstrap address, then each address that the cluster advertises. */
final class ClusterCheck {
    /** Earlier versions cannot ask about a topic without creating it. */
    private static final int LEAST_METADATA_VERSION = 4;

    /** A connection that works, and what it said about the cluster. */
    record Bootstrapped(BrokerConnection connection, MetadataResponse cluster) {}

    private final BlockingConnections connections;
    private final Settings settings;
    private final Report report;
    private final String protocol;

    ClusterCheck(BlockingConnections connections, Settings settings, Report report) {
        this.connections = connections;
        this.settings = settings;
        this.report = report;
        this.protocol = settings.get(SecuritySettings.SECURITY_PROTOCOL);
    }

    static short metadataVersion(BrokerConnection connection) {
        return connection.version(ApiKey.METADATA, LEAST_METADATA_VERSION, ApiKey.METADATA.maxVersion());
    }

    /** Returns null after reporting a failure. */
    @Nullable
    Bootstrapped run() {
        try {
            Bootstrapped bootstrapped = bootstrap();
            if (bootstrapped == null) return null;
            for (BrokerEndpoint broker : bootstrapped.cluster().brokers()) {
                if (!reaches(broker, bootstrapped.cluster())) return null;
            }
            return bootstrapped;
        } catch (UnsupportedVersionFailure tooOld) {
            report.fail("versions", String.valueOf(tooOld.getMessage()), "upgrade the broker");
            return null;
        }
    }

    /** One address that works is enough for a producer, so the others that fail are only warnings. */
    private @Nullable Bootstrapped bootstrap() {
        Bootstrapped bootstrapped = null;
        List<ConnectionFailure> failures = new ArrayList<>();
        for (InetSocketAddress address : settings.bootstrapAddresses()) {
            try {
                Bootstrapped found = enter(-1, address.getHostString(), address.getPort());
                if (bootstrapped == null) {
                    bootstrapped = found;
                    reportStepsBefore(Step.REQUESTS, found.connection().address());
                    report.pass(
                            "versions",
                            "Produce " + found.connection().version(ApiKey.PRODUCE) + ", Metadata "
                                    + metadataVersion(found.connection()));
                } else {
                    connections.disconnect(found.connection());
                    if (!isSameCluster(found.cluster(), bootstrapped.cluster())) {
                        report.fail(
                                "bootstrap",
                                found.connection().address() + " and "
                                        + bootstrapped.connection().address() + " belong to different clusters",
                                "list the brokers of one cluster only; records go to whichever answers first");
                        return null;
                    }
                }
            } catch (ConnectionFailure failure) {
                failures.add(failure);
            }
        }
        if (bootstrapped == null && failures.size() == 1) {
            InetSocketAddress only = settings.bootstrapAddresses().get(0);
            reportStepsBefore(failures.get(0).step(), only.getHostString() + ":" + only.getPort());
        }
        for (ConnectionFailure failure : failures) {
            String cause = String.valueOf(failure.getMessage());
            if (bootstrapped == null) {
                report.fail(nameOf(failure.step()), cause, cureFor(failure.step()));
            } else {
                report.warn(
                        "bootstrap", cause, "mend or remove this address; a producer loses time on it at each start");
            }
        }
        return bootstrapped;
    }

    private Bootstrapped enter(int nodeId, String host, int port) {
        BrokerConnection connection = connections.connect(nodeId, host, port);
        return new Bootstrapped(
                connection,
                connections.ask(connection, MetadataRequest.forTopics(List.of(), false), metadataVersion(connection)));
    }

    private boolean reaches(BrokerEndpoint broker, MetadataResponse cluster) {
        String subject = "broker " + broker.nodeId() + " advertises " + broker.host() + ":" + broker.port();
        try {
            Bootstrapped direct = enter(broker.nodeId(), broker.host(), broker.port());
            connections.disconnect(direct.connection());
            if (isSameCluster(direct.cluster(), cluster)) {
                report.pass("advertised", subject + ", which answers");
                return true;
            }
            report.fail(
                    "advertised",
                    subject + ", where another cluster answers",
                    "give that broker an address of its own in advertised.listeners");
        } catch (ConnectionFailure failure) {
            boolean unreachable = failure.step() == Step.DNS || failure.step() == Step.TCP;
            report.fail(
                    "advertised",
                    subject + ". " + failure.getMessage(),
                    unreachable
                            ? "records go to the advertised address, not the bootstrap one. If the broker is running, set its advertised.listeners to an address that this machine can reach"
                            : cureFor(failure.step()));
        }
        return false;
    }

    private static boolean isSameCluster(MetadataResponse one, MetadataResponse other) {
        return Objects.equals(one.clusterId(), other.clusterId());
    }

    private void reportStepsBefore(Step failed, String address) {
        if (failed.compareTo(Step.DNS) > 0) report.pass("DNS", "the host of " + address + " has an address");
        if (failed.compareTo(Step.TCP) > 0) report.pass("TCP", "connected to " + address);
        if (failed.compareTo(Step.TLS) > 0 && protocol.endsWith("SSL")) report.pass("TLS", "the handshake succeeded");
        if (failed.compareTo(Step.SASL) > 0 && protocol.startsWith("SASL")) report.pass("SASL", "logged in");
    }

    private static String nameOf(Step step) {
        return switch (step) {
            case DNS, TCP, TLS, SASL -> step.name();
            case VERSIONS -> "versions";
            case REQUESTS -> "metadata";
        };
    }

    private String cureFor(Step step) {
        return switch (step) {
            case DNS -> "check the name's spelling, and that this machine uses the DNS of the broker's network";
            case TCP -> "check the port, that the broker is running, and that no firewall is in between";
            case TLS -> "make security.protocol (now " + protocol + ") and the ssl.* settings fit this listener";
            case VERSIONS -> "check that this is the port of a Kafka listener, and that it speaks " + protocol;
            case SASL ->
                "make security.protocol (now " + protocol + "), sasl.mechanism and the credentials fit this listener";
            case REQUESTS ->
                "the broker greets but does not serve; look in its log, and check that the listener speaks " + protocol;
        };
    }
}
