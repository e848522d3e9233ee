package io.sluice.cli.internal;

import io.sluice.cli.internal.common.ExitCode;
import io.sluice.cli.internal.common.Subcommand;
import io.sluice.cli.internal.common.Terminal;
import picocli.AutoComplete;
import picocli.CommandLine.Command;

@Command(
        description = "Print a script that completes commands and options in bash and zsh.",
        footerHeading = "%nExample:%n",
        footer = "  source <(sluice completion)")
final class CompletionCommand implements Subcommand {
    private final Terminal terminal;

    CompletionCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public int run() {
        terminal.out().print(AutoComplete.bash("sluice", Sluice.withEveryCommand(terminal)));
        return ExitCode.OK;
    }
}
