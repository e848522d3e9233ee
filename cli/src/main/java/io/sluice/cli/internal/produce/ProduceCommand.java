package io.sluice.cli.internal.produce;

import io.sluice.cli.internal.common.ClientOptions;
import io.sluice.cli.internal.common.Destination;
import io.sluice.cli.internal.common.ExitCode;
import io.sluice.cli.internal.common.Subcommand;
import io.sluice.cli.internal.common.Terminal;
import io.sluice.cli.internal.common.UsageException;
import io.sluice.cli.internal.input.Format;
import io.sluice.cli.internal.input.Framing;
import io.sluice.cli.internal.input.InputOptions;
import io.sluice.cli.internal.input.Source;
import io.sluice.producer.ByteArraySerializer;
import io.sluice.producer.KafkaProducer;
import io.sluice.producer.ProducerConfig;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code sluice produce}. */
@Command(
        description = {
            "Send files or standard input, one record per line.",
            "Takes the flags of kafka-console-producer and of kcat -P. With no address it uses an embedded mini-broker."
        },
        abbreviateSynopsis = true,
        sortOptions = false,
        exitCodeListHeading = "%nExit codes:%n",
        exitCodeList = {
            "0:every record was acknowledged",
            "1:a record failed, or the input was not read to its end",
            "2:wrong usage; nothing was sent",
            "130:interrupted"
        },
        footerHeading = "%nExamples:%n",
        footer = {
            "  sluice produce orders.txt",
            "  tail -f app.log | sluice produce -b localhost:9092 -t logs -z zstd",
            "  sluice produce -b localhost:9092 -t orders --key-field id --failed failed.jsonl orders.jsonl",
            "  sluice produce -b localhost:9092 --format envelope failed.jsonl"
        })
public final class ProduceCommand implements Subcommand {
    private static final int MAX_EMBEDDED_PARTITIONS = 1000;
    private static final int TRANSACTION_TIMEOUT_MILLIS = 600_000;

    private final Terminal terminal;

    @Parameters(paramLabel = "FILE", description = "Files to send, in order. None, or -, means standard input.")
    List<Path> files = new ArrayList<>();

    @Mixin
    ClientOptions client = new ClientOptions();

    @Mixin
    InputOptions input = new InputOptions();

    @Mixin
    TuningOptions tuning = new TuningOptions();

    @Option(
            names = "--failed",
            paramLabel = "FILE",
            description = "Keep each failed record here, as an envelope that can be sent again.")
    @Nullable
    Path failedFile;

    @Option(
            names = "--checkpoint",
            paramLabel = "FILE",
            description = "Save here how far the files are settled. The same command then goes on from there.")
    @Nullable
    Path checkpointPath;

    @Option(
            names = "--unfinished-line",
            paramLabel = "WHAT",
            description =
                    "With --checkpoint, what to do at a last line that has no line end: stop (the default), wait for a later run, or send.")
    @Nullable
    UnfinishedLine unfinishedLine;

    @Option(names = "--transactional", description = "Send all of the input or, if anything fails, none.")
    boolean transactional;

    @Option(names = "--sync", description = "Wait for each record's acknowledgement before sending the next.")
    boolean oneAtATime;

    @Option(
            names = {"-c", "--count"},
            paramLabel = "N",
            description = "Stop after this many records.")
    long maxRecords = Long.MAX_VALUE;

    @Option(names = "--json", description = "Print the summary as JSON.")
    boolean json;

    @Option(
            names = {"-q", "--quiet"},
            description = "No progress bar, and no summary unless something failed.")
    boolean quiet;

    public ProduceCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public int run() {
        UsageException.require(maxRecords > 0, "--count must be 1 or more");
        Map<String, Object> settings = settings();
        List<Source> sources = new ArrayList<>();
        for (Path file : files) sources.add(Source.of(file));
        if (sources.isEmpty()) sources.add(Source.STANDARD_INPUT);
        Object spoolDirectory = ClientOptions.find(settings, ProducerConfig.SPOOL_DIR_CONFIG);
        String spool = spoolDirectory == null || spoolDirectory.toString().isBlank()
                ? null
                : spoolDirectory.toString().strip();
        UsageException.require(
                spool == null || ClientOptions.hasAddress(settings),
                "spool.dir needs -b HOST:PORT, since the embedded broker would take the spool's records and keep nothing");
        Framing framing = input.framing(!files.isEmpty());
        Format format = input.format(!files.isEmpty(), !ClientOptions.hasAddress(settings), terminal);
        Input lines = new Input(sources, framing, format, SizeLimits.maxLineBytes(settings));

        // The checkpoint is locked first, since another run may be writing to the same --failed file. It is created
        // last, since its existence is what allows a later run to add to that file.
        try (CheckpointFile saved = checkpointFile(lines, settings)) {
            SettledInput earlier = saved == null ? null : new SettledInput(saved, lines, terminal);
            FailedFile kept = failedFile == null ? null : FailedFile.open(failedFile, saved != null && saved.exists());
            try (Failures failures = new Failures(terminal, kept, saved != null);
                    Checkpoint checkpoint =
                            saved == null || earlier == null ? null : new Checkpoint(saved, earlier, terminal)) {
                var plan = new ReadLoop.Plan(
                        lines,
                        maxRecords,
                        settings.containsKey(ProducerConfig.TRANSACTIONAL_ID_CONFIG),
                        saved == null
                                ? UnfinishedLine.SEND
                                : Objects.requireNonNullElse(unfinishedLine, UnfinishedLine.STOP),
                        checkpoint);
                return send(plan, failures, settings, spool);
            }
        }
    }

    private int send(ReadLoop.Plan plan, Failures failures, Map<String, Object> settings, @Nullable String spool) {
        boolean typed = plan.sources().contains(Source.STANDARD_INPUT) && Terminal.isInteractive();
        try (Destination unused = Destination.open(settings, embeddedPartitions(), terminal)) {
            var producer = new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
            if (typed && !quiet) terminal.note("Type one record per line, and Ctrl-D to end.");
            Summary summary = new ProduceRun(
                            producer, plan, failures, SendMode.of(settings, oneAtATime), spool, terminal)
                    .run(terminal.columns() > 0 && !typed && !quiet);
            if (json) {
                JsonSummary.print(summary, terminal.out());
            } else if (!quiet || summary.exitCode() != ExitCode.OK || summary.leavesBacklog()) {
                summary.print(terminal.out());
            }
            return summary.exitCode();
        }
    }

    private Map<String, Object> settings() {
        Map<String, Object> settings = client.settings(terminal);
        tuning.applyTo(settings);
        SizeLimits.addDefaults(settings);
        if (transactional) settings.putIfAbsent(ProducerConfig.TRANSACTIONAL_ID_CONFIG, "sluice-" + UUID.randomUUID());
        if (settings.containsKey(ProducerConfig.TRANSACTIONAL_ID_CONFIG)) {
            settings.putIfAbsent(ProducerConfig.TRANSACTION_TIMEOUT_CONFIG, TRANSACTION_TIMEOUT_MILLIS);
        }
        return settings;
    }

    private @Nullable CheckpointFile checkpointFile(Input lines, Map<String, Object> settings) {
        UsageException.require(
                unfinishedLine == null || checkpointPath != null, "--unfinished-line needs --checkpoint");
        if (checkpointPath == null) return null;
        UsageException.require(
                lines.sources().stream().allMatch(source -> source.size() >= 0),
                "--checkpoint needs files, since a pipe cannot be read again; for a pipe use -X spool.dir=DIR");
        UsageException.require(
                !settings.containsKey(ProducerConfig.TRANSACTIONAL_ID_CONFIG),
                "--checkpoint and a transaction exclude each other: a transaction sends all of the input or none");
        UsageException.require(
                ClientOptions.hasAddress(settings),
                "--checkpoint needs -b HOST:PORT, since the embedded broker keeps nothing");
        UsageException.require(
                failedFile == null || !isSameFile(checkpointPath, failedFile),
                "--checkpoint and --failed each need a file of their own");
        for (Path file : files) {
            UsageException.require(
                    !isSameFile(checkpointPath, file), "--checkpoint needs a file of its own, not one of the input");
        }
        return new CheckpointFile(checkpointPath, lines, input.topic());
    }

    private static boolean isSameFile(Path one, Path other) {
        try {
            return one.toFile().getCanonicalFile().equals(other.toFile().getCanonicalFile());
        } catch (IOException e) {
            throw new UsageException("--checkpoint cannot use " + one + ": " + e.getMessage());
        }
    }

    private int embeddedPartitions() {
        int named = Math.min(Objects.requireNonNullElse(input.partition(), 0), MAX_EMBEDDED_PARTITIONS - 1);
        return Math.max(Destination.DEFAULT_PARTITIONS, named + 1);
    }
}
