package io.sluice.cli.internal;

import io.sluice.cli.internal.broker.BrokerCommand;
import io.sluice.cli.internal.check.CheckCommand;
import io.sluice.cli.internal.common.ExitCode;
import io.sluice.cli.internal.common.Subcommand;
import io.sluice.cli.internal.common.Terminal;
import io.sluice.cli.internal.common.UsageException;
import io.sluice.cli.internal.perf.PerfCommand;
import io.sluice.cli.internal.produce.ProduceCommand;
import io.sluice.cli.internal.spool.SpoolCommand;
import io.sluice.producer.ConfigException;
import io.sluice.producer.SluiceException;
import io.sluice.producer.internal.config.Release;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** The top of the command line: picks the subcommand, and turns what it throws into a message and an exit code. */
@Command(
        name = "sluice",
        description = "Sends records to Kafka, and tells the truth about each.",
        synopsisSubcommandLabel = "COMMAND",
        footerHeading = "%nExamples:%n",
        footer = {
            "  sluice produce orders.txt",
            "  sluice produce -b localhost:9092 -t orders orders.txt",
            "  sluice check -b localhost:9092 -t orders",
            "  sluice produce --help"
        })
public final class Sluice {
    private static final List<String> COMMANDS = List.of("produce", "check", "perf", "broker", "spool", "completion");

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = CommandLine.ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    @Option(
            names = {"-V", "--version"},
            versionHelp = true,
            scope = CommandLine.ScopeType.INHERIT,
            description = "Show the version.")
    boolean version;

    private Sluice() {}

    /** Runs one command line, and returns its exit code. */
    public static int run(Terminal terminal, String... arguments) {
        // Reading a command's annotations takes time, so the others are left out when one is named.
        boolean named = arguments.length > 0 && COMMANDS.contains(arguments[0]);
        CommandLine line = commandLine(terminal, named ? List.of(arguments[0]) : COMMANDS);
        try {
            return execute(line.parseArgs(prepared(arguments)), terminal);
        } catch (ParameterException wrong) {
            // What follows an = may be a password.
            terminal.complain(String.valueOf(wrong.getMessage()).replaceAll("(?s)([a-z]\\.[a-z.]+=).*", "$1...'"));
            terminal.note("See: " + wrong.getCommandLine().getCommandSpec().qualifiedName() + " --help");
            return ExitCode.USAGE;
        } catch (UsageException | ConfigException wrong) {
            terminal.complain(String.valueOf(wrong.getMessage()));
            return ExitCode.USAGE;
        } catch (SluiceException | UncheckedIOException failure) {
            terminal.complain(String.valueOf(failure.getMessage()));
            return ExitCode.FAILED;
        } finally {
            terminal.out().flush();
        }
    }

    static CommandLine withEveryCommand(Terminal terminal) {
        return commandLine(terminal, COMMANDS);
    }

    private static int execute(CommandLine.ParseResult parsed, Terminal terminal) {
        List<CommandLine> named = parsed.asCommandLineList();
        CommandLine chosen = named.get(named.size() - 1);
        if (named.stream().anyMatch(CommandLine::isVersionHelpRequested)) {
            terminal.out().println("sluice " + Release.VERSION);
            return ExitCode.OK;
        }
        if (named.stream().anyMatch(CommandLine::isUsageHelpRequested)) {
            chosen.usage(terminal.out());
            return ExitCode.OK;
        }
        if (chosen.getCommand() instanceof Subcommand command) return command.run();
        terminal.note(chosen.getUsageMessage().stripTrailing());
        return ExitCode.USAGE;
    }

    private static CommandLine commandLine(Terminal terminal, List<String> commands) {
        CommandLine line = new CommandLine(new Sluice());
        for (String name : commands) line.addSubcommand(name, command(name, terminal));
        return line.setExpandAtFiles(false)
                .setOverwrittenOptionsAllowed(true)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setUsageHelpWidth(100)
                .setUsageHelpLongOptionsMaxWidth(28);
    }

    /** A command, or a command line that has subcommands of its own. */
    private static Object command(String name, Terminal terminal) {
        return switch (name) {
            case "produce" -> new ProduceCommand(terminal);
            case "check" -> new CheckCommand(terminal);
            case "perf" -> new PerfCommand(terminal);
            case "broker" -> new BrokerCommand(terminal);
            case "spool" -> SpoolCommand.withSubcommands(terminal);
            default -> new CompletionCommand(terminal);
        };
    }

    private static String[] prepared(String[] arguments) {
        List<String> prepared = new ArrayList<>();
        for (String argument : arguments) {
            if (argument.indexOf('\uFFFD') >= 0) {
                throw new UsageException(
                        "An argument has characters that this locale cannot read; set LC_ALL=C.UTF-8 and try again");
            }
            // To kcat the = of -K= is the delimiter; picocli would take it as the start of an empty value.
            if (argument.startsWith("-K=") || argument.startsWith("-D=")) {
                prepared.add(argument.substring(0, 2));
                prepared.add(argument.substring(2));
            } else {
                prepared.add(argument);
            }
        }
        return prepared.toArray(new String[0]);
    }
}
