package io.sluice.cli.internal.spool;

import io.sluice.cli.internal.common.Terminal;
import io.sluice.cli.internal.common.UsageException;
import io.sluice.spool.internal.disk.Disk;
import io.sluice.spool.internal.disk.FileDisk;
import io.sluice.spool.internal.log.SpoolContents;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** {@code sluice spool}, which only groups its subcommands. */
@Command(
        description = "Look into, send on, export or discard the records in a spool's directory.",
        synopsisSubcommandLabel = "COMMAND",
        footerHeading = "%nExamples:%n",
        footer = {
            "  sluice spool status /var/lib/shop/spool",
            "  sluice spool drain -b localhost:9092 /var/lib/shop/spool",
            "  sluice spool export /var/lib/shop/spool > waiting.jsonl",
            "  sluice spool discard --topic odrers /var/lib/shop/spool"
        })
public final class SpoolCommand {
    private SpoolCommand() {}

    public static CommandLine withSubcommands(Terminal terminal) {
        return new CommandLine(new SpoolCommand())
                .addSubcommand("status", new StatusCommand(terminal))
                .addSubcommand("drain", new DrainCommand(terminal))
                .addSubcommand("export", new ExportCommand(terminal))
                .addSubcommand("discard", new DiscardCommand(terminal));
    }

    /** A slip in the name must not look like an empty spool, or make one. */
    static void requireSpool(Path directory) {
        UsageException.require(Files.exists(directory), directory + " does not exist");
        UsageException.require(Files.isDirectory(directory), directory + " is a file; name the spool's directory");
        try (Disk disk = FileDisk.openToWatch(directory)) {
            UsageException.require(
                    SpoolContents.isSpool(disk),
                    directory + " holds no spool; name the directory that spool.dir named");
        } catch (IOException e) {
            throw unusable(directory, e);
        }
    }

    static UsageException unusable(Path directory, IOException cause) {
        return new UsageException("Cannot read the spool in " + directory + ": " + FileDisk.explain(cause));
    }
}
