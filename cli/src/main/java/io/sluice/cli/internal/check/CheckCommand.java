package io.sluice.cli.internal.check;

import io.sluice.cli.internal.common.ClientOptions;
import io.sluice.cli.internal.common.ExitCode;
import io.sluice.cli.internal.common.Subcommand;
import io.sluice.cli.internal.common.Terminal;
import io.sluice.cli.internal.common.UsageException;
import io.sluice.producer.internal.config.ConnectionSettings;
import io.sluice.producer.internal.config.Settings;
import io.sluice.producer.internal.connection.ConnectionFailure;
import io.sluice.producer.internal.network.Resolver;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code sluice check}. */
@Command(
        description = {
            "Explain why a producer cannot connect, or would be unsafe.",
            "Walks DNS, TCP, TLS, SASL, versions, advertised addresses, leaders and replicas, then compares the producer's settings with the topic's. Writes nothing and creates no topic."
        },
        abbreviateSynopsis = true,
        sortOptions = false,
        exitCodeListHeading = "%nExit codes:%n",
        exitCodeList = {
            "0:a producer would work",
            "1:it would fail or, with --strict, there is a warning",
            "2:wrong usage"
        },
        footerHeading = "%nExamples:%n",
        footer = {
            "  sluice check -b localhost:9092 -t orders",
            "  sluice check -F producer.properties -t orders --strict"
        })
public final class CheckCommand implements Subcommand {
    private final Terminal terminal;
    private final Resolver resolver;

    @Mixin
    ClientOptions client = new ClientOptions();

    @Option(
            names = {"-t", "--topic"},
            paramLabel = "TOPIC",
            description = "The topic to be written. Without one, only the cluster is checked.")
    @Nullable
    String topic;

    @Option(names = "--strict", description = "Exit with 1 after a warning too.")
    boolean strict;

    public CheckCommand(Terminal terminal) {
        this(terminal, Resolver.system());
    }

    CheckCommand(Terminal terminal, Resolver resolver) {
        this.terminal = terminal;
        this.resolver = resolver;
    }

    @Override
    public int run() {
        // The report says everything that the connections would log.
        System.getProperties()
                .putIfAbsent(
                        "org.slf4j.simpleLogger.log.io.sluice.producer.internal.connection.BrokerConnection", "off");
        Map<String, Object> given = new HashMap<>(client.settings(terminal));
        UsageException.require(
                ClientOptions.hasAddress(given), "No address: give -b HOST:PORT, or -F with a settings file");
        // The check compares the brokers' cluster ids itself, so its connections must not refuse another cluster.
        given.put(ConnectionSettings.METADATA_CLUSTER_CHECK_ENABLE.name(), false);
        Settings settings = Settings.parse(given);
        Report report = new Report(terminal.out());
        try (Probe probe = new Probe(settings, resolver)) {
            walk(probe, settings, report);
        } catch (ConnectionFailure lost) {
            report.fail(
                    "metadata",
                    String.valueOf(lost.getMessage()),
                    "the broker answered at first; try again, and look in its log");
        }
        report.conclude();
        return report.hasFailed() || (strict && report.hasWarnings()) ? ExitCode.FAILED : ExitCode.OK;
    }

    private void walk(Probe probe, Settings settings, Report report) {
        ClusterCheck.Bootstrapped bootstrapped = new ClusterCheck(probe, settings, report).run();
        if (bootstrapped == null) return;
        TopicFacts facts =
                topic == null ? null : new TopicCheck(probe, bootstrapped.connection(), settings, report, topic).run();
        if (report.hasFailed()) return;
        SettingsCheck settingsCheck = new SettingsCheck(settings, report);
        if (facts != null) settingsCheck.compareWith(facts);
        settingsCheck.checkAlone();
    }
}
