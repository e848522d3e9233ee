package io.sluice.cli.internal.spool;

import io.sluice.cli.internal.common.Escaped;
import io.sluice.cli.internal.common.ExitCode;
import io.sluice.cli.internal.common.Subcommand;
import io.sluice.cli.internal.common.Terminal;
import io.sluice.cli.internal.common.Units;
import io.sluice.cli.internal.common.UsageException;
import io.sluice.spool.internal.disk.FileDisk;
import io.sluice.spool.internal.disk.Siblings;
import io.sluice.spool.internal.log.Spool;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code sluice spool discard}. */
@Command(
        description = {
            "Move a topic's waiting records out of the spool and into a file of envelopes.",
            "Nothing is dropped until the file is safely on disk. Stop the application first."
        },
        sortOptions = false,
        exitCodeListHeading = "%nExit codes:%n",
        exitCodeList = {
            "0:the records are in the file, and no longer in the spool",
            "1:the same, but the spool is damaged",
            "2:wrong usage, or the spool or the file cannot be used"
        })
final class DiscardCommand implements Subcommand {
    private final Terminal terminal;

    @Parameters(paramLabel = "DIR", description = "The spool's directory.")
    Path directory = Path.of("");

    @Option(
            names = {"-t", "--topic"},
            required = true,
            paramLabel = "TOPIC",
            description = "The topic whose records go.")
    String topic = "";

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FILE",
            description = "A new file for them (default: discarded-NUMBER.jsonl in DIR).")
    @Nullable
    Path output;

    DiscardCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public int run() {
        SpoolCommand.requireSpool(directory);
        try (SpoolLogs logs = new SpoolLogs(directory, FileDisk::open)) {
            requireTopic(logs);
            Path file = output == null ? unusedName() : output;
            long records = export(logs, file);
            for (SpoolLogs.Log log : logs.all()) {
                if (topicsOf(log).contains(topic)) drop(Path.of(log.disk().path()), file);
            }
            terminal.out()
                    .println("Moved " + Units.count(records, "record") + " of " + Escaped.of(topic) + " to "
                            + Escaped.of(file.toString()) + ".");
            return logs.isSound() ? ExitCode.OK : ExitCode.FAILED;
        } catch (IOException e) {
            throw SpoolCommand.unusable(directory, e);
        }
    }

    private void requireTopic(SpoolLogs logs) {
        Set<String> topics = new TreeSet<>();
        for (SpoolLogs.Log log : logs.all()) topics.addAll(topicsOf(log));
        UsageException.require(
                topics.contains(topic),
                "No records of " + topic + " are waiting in " + directory
                        + (topics.isEmpty() ? "" : "; it holds records of " + String.join(", ", topics)));
    }

    private long export(SpoolLogs logs, Path file) throws IOException {
        FileChannel channel;
        try {
            channel = FileDisk.createNew(file);
        } catch (FileAlreadyExistsException exists) {
            throw new UsageException(file + " exists already; name a new file");
        } catch (IOException e) {
            throw cannotExport(file, e);
        }
        try (channel) {
            long records = logs.export(topic::equals, Channels.newOutputStream(channel), terminal);
            channel.force(false);
            FileDisk.syncDirectory(Objects.requireNonNull(file.toAbsolutePath().getParent()));
            return records;
        } catch (IOException e) {
            Files.delete(file);
            throw cannotExport(file, e);
        }
    }

    /** The log is opened a second time under the lock that {@link SpoolLogs} holds. */
    private void drop(Path log, Path file) {
        Closeable heldAlready = () -> {};
        try (FileDisk disk = FileDisk.openLocked(log, Siblings.NONE, heldAlready)) {
            // The application may have had a larger spool than the default, and nothing is added to it here.
            Spool spool = new Spool(disk, new Spool.Options(Long.MAX_VALUE, 0, true), damage -> {});
            spool.discard(topic);
            spool.close();
        } catch (IOException e) {
            throw new UsageException("The records are in " + file + ", but could not all be dropped from " + log + ": "
                    + FileDisk.explain(e));
        }
    }

    private Path unusedName() {
        for (int number = 1; ; number++) {
            Path file = directory.resolve("discarded-" + number + ".jsonl");
            if (!Files.exists(file)) return file;
        }
    }

    private static List<String> topicsOf(SpoolLogs.Log log) {
        return log.contents().backlogs().stream()
                .map(backlog -> backlog.key().topic())
                .toList();
    }

    private static UsageException cannotExport(Path file, IOException cause) {
        return new UsageException("Nothing was dropped, since the records could not be written to " + file + ": "
                + FileDisk.explain(cause) + "; name another place with --output");
    }
}
