package io.sluice.cli.internal.check;

import io.sluice.cli.internal.common.ClientOptions;
import io.sluice.cli.internal.common.ExitCode;
import io.sluice.cli.internal.common.Subcommand;
import io.sluice.cli.internal.common.Terminal;
import io.sluice.cli.internal.common.Units;
import io.sluice.cli.internal.common.UsageException;
import io.sluice.producer.ProducerConfig;
import io.sluice.producer.internal.config.ConnectionSettings;
import io.sluice.producer.internal.config.Settings;
import io.sluice.producer.internal.connection.ConnectionFailure;
import io.sluice.producer.internal.network.Resolver;
import io.sluice.producer.internal.preflight.Refusals;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code sluice check}. */
@Command(
        description = {
            "Explain why a producer cannot connect, or would be unsafe.",
            "Lists every refused setting. Then walks DNS, TCP, TLS, SASL, versions, advertised addresses, leaders and replicas, then compares the producer's settings with the topic's. Writes nothing and creates no topic."
        },
        abbreviateSynopsis = true,
        sortOptions = false,
        exitCodeListHeading = "%nExit codes:%n",
        exitCodeList = {
            "0:a producer would work",
            "1:it would fail or, with --strict, there is a warning",
            "2:wrong usage, or a setting is refused"
        },
        footerHeading = "%nExamples:%n",
        footer = {
            "  sluice check -b localhost:9092 -t orders",
            "  sluice check -F producer.properties -t orders --strict",
            "  sluice check -F application.properties --as-agent --offline"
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

    @Option(names = "--as-agent", description = "Judge the settings as the Java agent would in an application.")
    boolean asAgent;

    @Option(names = "--offline", description = "Check the settings alone, and connect nowhere.")
    boolean offline;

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
        UsageException.require(!offline || topic == null, "--offline cannot check a topic; leave out one of the two");
        Report report = new Report(terminal.out());
        List<String> refusals = asAgent ? checkAsAgent(report) : checkAsCommand(report);
        if (!refusals.isEmpty()) {
            refusals.forEach(terminal::complain);
            terminal.note(Units.count(refusals.size(), "refusal")
                    + (asAgent
                            ? ": the agent would not switch this producer."
                            : ". For an application that runs under the agent or kafka-adapter, add --as-agent."));
            return ExitCode.USAGE;
        }
        report.conclude();
        return report.hasFailed() || (strict && report.hasWarnings()) ? ExitCode.FAILED : ExitCode.OK;
    }

    /** Returns the refusals. If there are any, nothing else is checked. */
    private List<String> checkAsCommand(Report report) {
        List<String> refusals = new ArrayList<>();
        Map<String, Object> given =
                client.translated(List.of(), terminal, refusal -> refusals.add(refusal.getMessage()));
        refusals.addAll(Refusals.of(withAnyAddress(given)));
        if (refusals.isEmpty()) checkAccepted(given, report);
        return refusals;
    }

    private List<String> checkAsAgent(Report report) {
        AgentView agent = new AgentView(client.asWritten());
        List<String> refusals = agent.refusals();
        if (!refusals.isEmpty()) return refusals;
        agent.describe(report);
        if (offline || agent.canConnect()) {
            checkAccepted(agent.forCore(), report);
        } else {
            report.warn(
                    "agent",
                    "the cluster is not checked, since connecting needs classes or values that only the application has",
                    "try the application itself under the agent, or add --offline");
        }
        return refusals;
    }

    /** Applications often get their address from elsewhere than their other settings, so its absence is no refusal. */
    static Map<String, Object> withAnyAddress(Map<String, Object> given) {
        Map<String, Object> settings = new LinkedHashMap<>(given);
        if (!ClientOptions.hasAddress(settings)) settings.put(ProducerConfig.BOOTSTRAP_SERVERS_CONFIG, "unused:9092");
        return settings;
    }

    private void checkAccepted(Map<String, Object> given, Report report) {
        if (offline) {
            new SettingsCheck(Settings.parse(withAnyAddress(given)), report).checkAlone();
            return;
        }
        UsageException.require(
                ClientOptions.hasAddress(given),
                "No address: give -b HOST:PORT or -F with a settings file, or check the settings alone with --offline");
        // The check compares the brokers' cluster ids itself, so its connections must not refuse another cluster.
        given.put(ConnectionSettings.METADATA_CLUSTER_CHECK_ENABLE.name(), false);
        Settings settings = Settings.parse(given);
        try (BlockingConnections connections = new BlockingConnections(settings, resolver)) {
            walk(connections, settings, report);
        } catch (ConnectionFailure lost) {
            report.fail(
                    "metadata",
                    String.valueOf(lost.getMessage()),
                    "the broker answered at first; try again, and look in its log");
        }
    }

    private void walk(BlockingConnections connections, Settings settings, Report report) {
        ClusterCheck.Bootstrapped bootstrapped = new ClusterCheck(connections, settings, report).run();
        if (bootstrapped == null) return;
        TopicFacts facts = topic == null
                ? null
                : new TopicCheck(connections, bootstrapped.connection(), settings, report, topic).run();
        if (report.hasFailed()) return;
        SettingsCheck settingsCheck = new SettingsCheck(settings, report);
        if (facts != null) settingsCheck.compareWith(facts);
        settingsCheck.checkAlone();
    }
}
