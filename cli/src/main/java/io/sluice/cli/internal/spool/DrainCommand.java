package io.sluice.cli.internal.spool;

import io.sluice.cli.internal.common.ClientOptions;
import io.sluice.cli.internal.common.Escaped;
import io.sluice.cli.internal.common.ExitCode;
import io.sluice.cli.internal.common.SpoolDrain;
import io.sluice.cli.internal.common.Subcommand;
import io.sluice.cli.internal.common.Terminal;
import io.sluice.cli.internal.common.Units;
import io.sluice.cli.internal.common.UsageException;
import io.sluice.producer.ByteArraySerializer;
import io.sluice.producer.KafkaProducer;
import io.sluice.producer.ProducerConfig;
import io.sluice.spool.internal.disk.Disk;
import io.sluice.spool.internal.disk.FileDisk;
import io.sluice.spool.internal.disk.LogDirectories;
import io.sluice.spool.internal.log.LogSummary;
import io.sluice.spool.internal.log.Spool;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code sluice spool drain}. */
@Command(
        description = {
            "Send the waiting records to Kafka, exactly as the application's next start would.",
            "Give it the application's settings, at least those for security."
        },
        abbreviateSynopsis = true,
        sortOptions = false,
        exitCodeListHeading = "%nExit codes:%n",
        exitCodeList = {
            "0:every record is in Kafka",
            "1:records are left, were refused, or are damaged",
            "2:wrong usage, or the spool cannot be opened",
            "130:interrupted"
        })
final class DrainCommand implements Subcommand {
    private final Terminal terminal;

    @Parameters(paramLabel = "DIR", description = "The spool's directory.")
    Path directory = Path.of("");

    @Mixin
    ClientOptions client = new ClientOptions();

    @Option(
            names = "--timeout",
            paramLabel = "SECONDS",
            description = "Give up once no record has got through for this long (default: ${DEFAULT-VALUE}).")
    int timeoutSeconds = 60;

    @Option(
            names = {"-q", "--quiet"},
            description = "No progress bar, and no summary unless something failed.")
    boolean quiet;

    DrainCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public int run() {
        UsageException.require(timeoutSeconds > 0, "--timeout must be 1 or more");
        SpoolCommand.requireSpool(directory);
        Map<String, Object> settings = client.settings(terminal);
        UsageException.require(ClientOptions.hasAddress(settings), "No address: give -b HOST:PORT");
        ClientOptions.set(settings, ProducerConfig.SPOOL_DIR_CONFIG, directory.toString());
        // The application may have had a larger spool than the default, and nothing is added to it here.
        if (ClientOptions.find(settings, ProducerConfig.SPOOL_MAX_BYTES_CONFIG) == null) {
            settings.put(ProducerConfig.SPOOL_MAX_BYTES_CONFIG, Long.MAX_VALUE);
        }
        // With a client id of its own, the command would pass for another producer and not for the application.
        settings.remove(ProducerConfig.CLIENT_ID_CONFIG);
        long records = waitingRecords();
        terminal.interruption().onRaise(() -> {}); // so that the process waits for the spool to be closed

        long startNanos = System.nanoTime();
        var producer = new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
        SpoolDrain drain = new SpoolDrain(producer, terminal);
        String obstacle;
        try {
            obstacle = drain.await(Duration.ofSeconds(timeoutSeconds), terminal.columns() > 0 && !quiet);
        } finally {
            producer.close(Duration.ZERO);
        }
        long left = waitingRecords();
        if (obstacle == null && left > 0) obstacle = "they are for another cluster; sluice spool status shows which";
        boolean isClean =
                obstacle == null && drain.deadLetters() == 0 && drain.damagedBytes() == 0 && drain.lostRecords() == 0;
        if (!quiet || !isClean) {
            printSummary(drain, records - left, left, obstacle, (System.nanoTime() - startNanos) / 1e9);
        }
        if (terminal.interruption().isRaised()) return ExitCode.INTERRUPTED;
        return isClean ? ExitCode.OK : ExitCode.FAILED;
    }

    private long waitingRecords() {
        try (Disk unused = FileDisk.openToRead(directory)) {
            return LogSummary.recordsOfAll(directory);
        } catch (IOException e) {
            throw SpoolCommand.unusable(directory, e);
        }
    }

    private String deadLetterFiles() {
        try {
            return LogDirectories.in(directory).stream()
                    .map(log -> log.resolve(Spool.DEAD_LETTER_FILE))
                    .filter(Files::exists)
                    .map(Path::toString)
                    .collect(Collectors.joining(" and "));
        } catch (IOException e) {
            throw SpoolCommand.unusable(directory, e);
        }
    }

    private void printSummary(SpoolDrain drain, long gone, long left, @Nullable String obstacle, double seconds) {
        PrintStream out = terminal.out();
        long sent = gone - drain.deadLetters();
        out.println((drain.damagedBytes() > 0 ? "Sent at most " : "Sent ") + Units.count(sent, "record") + " in "
                + Units.decimal(seconds, 2) + " s.");
        if (drain.possibleDuplicates() > 0) {
            out.println("Up to " + Units.count(drain.possibleDuplicates(), "record") + " may have been written twice.");
        }
        if (drain.deadLetters() > 0) {
            out.println("REFUSED: " + Units.count(drain.deadLetters(), "record") + ", kept in "
                    + Escaped.of(deadLetterFiles()));
        }
        if (drain.damagedBytes() > 0) {
            out.println("DAMAGED: " + Units.count(drain.damagedBytes(), "byte")
                    + " are missing, or kept in files with .damaged in their names");
        }
        if (drain.lostRecords() > 0) out.println("LOST: at least " + Units.count(drain.lostRecords(), "record"));
        if (obstacle != null) {
            out.println("LEFT: " + Units.count(left, "record") + ": " + Escaped.of(obstacle));
        }
    }
}
