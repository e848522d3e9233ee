package io.sluice.cli.internal.spool;

import io.sluice.cli.internal.common.ExitCode;
import io.sluice.cli.internal.common.Subcommand;
import io.sluice.cli.internal.common.Terminal;
import io.sluice.cli.internal.common.Units;
import io.sluice.spool.internal.disk.FileDisk;
import java.io.IOException;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code sluice spool export}. */
@Command(
        description = {
            "Print the waiting records as envelopes, each partition's in order.",
            "The spool stays as it is. produce --format envelope sends the output."
        },
        exitCodeListHeading = "%nExit codes:%n",
        exitCodeList = {"0:all were printed", "1:some are damaged, or the output failed", "2:the spool cannot be read"})
final class ExportCommand implements Subcommand {
    private final Terminal terminal;

    @Parameters(paramLabel = "DIR", description = "The spool's directory.")
    Path directory = Path.of("");

    ExportCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public int run() {
        SpoolCommand.requireSpool(directory);
        try (SpoolLogs logs = new SpoolLogs(directory, FileDisk::openToRead)) {
            long records = logs.export(topic -> true, terminal.out(), terminal);
            if (terminal.out().checkError()) {
                terminal.complain("Cannot write to standard output, so the export is not complete");
                return ExitCode.FAILED;
            }
            terminal.note("Exported " + Units.count(records, "record") + ".");
            return logs.isSound() ? ExitCode.OK : ExitCode.FAILED;
        } catch (IOException e) {
            throw SpoolCommand.unusable(directory, e);
        }
    }
}
