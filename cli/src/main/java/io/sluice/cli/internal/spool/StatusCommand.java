package io.sluice.cli.internal.spool;

import io.sluice.cli.internal.common.ExitCode;
import io.sluice.cli.internal.common.Subcommand;
import io.sluice.cli.internal.common.Terminal;
import io.sluice.spool.internal.disk.FileDisk;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code sluice spool status}. */
@Command(
        description = "Show what waits in a spool, and check it for damage. A producer may be using it.",
        exitCodeListHeading = "%nExit codes:%n",
        exitCodeList = {"0:it is sound", "1:damage was found", "2:the spool cannot be read"})
final class StatusCommand implements Subcommand {
    private static final int MAX_TRIES = 20;

    private final Terminal terminal;

    @Parameters(paramLabel = "DIR", description = "The spool's directory.")
    Path directory = Path.of("");

    @Option(names = "--json", description = "Print it as JSON.")
    boolean json;

    StatusCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public int run() {
        SpoolCommand.requireSpool(directory);
        for (int tries = 1; ; tries++) {
            try (SpoolLogs logs = new SpoolLogs(directory, FileDisk::openToWatch)) {
                SpoolStatus status = new SpoolStatus(logs, System.currentTimeMillis());
                if (json) status.printJson(terminal.out());
                else status.print(terminal.out());
                return logs.isSound() ? ExitCode.OK : ExitCode.FAILED;
            } catch (NoSuchFileException | EOFException changedByProducer) {
                if (tries == MAX_TRIES) throw SpoolCommand.unusable(directory, changedByProducer);
            } catch (IOException e) {
                throw SpoolCommand.unusable(directory, e);
            }
        }
    }
}
