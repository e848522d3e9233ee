package io.sluice.cli.internal.check;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.cli.internal.Run;
import io.sluice.producer.internal.network.Resolver;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.channels.Channels;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import picocli.CommandLine;

/** Runs {@code check} with a DNS that knows loopback and nothing else. */
final class Checks {
    private Checks() {}

    static Run check(String address, String... more) {
        Resolver loopbackOnly = host -> {
            if (!host.equals("127.0.0.1") && !host.equals("localhost")) throw new UnknownHostException(host);
            return List.of(InetAddress.getByName("127.0.0.1"));
        };
        return new Run(Channels.newChannel(InputStream.nullInputStream()), 0, terminal -> {
            CheckCommand command = new CheckCommand(terminal, loopbackOnly);
            new CommandLine(command)
                    .parseArgs(Stream.concat(Stream.of("-b", address), Stream.of(more))
                            .toArray(String[]::new));
            return command.run();
        });
    }

    /** The one finding with this verdict and subject, such as {@code FAIL TCP}, with its cure. */
    static String finding(Run run, int exitCode, String heading) {
        Matcher finding = Pattern.compile("(?m)^" + heading.replace(" ", " +") + " .*\n +Cure: .*")
                .matcher(run.expect(exitCode).out());
        assertThat(finding.find()).as("%s in:%n%s", heading, run.out()).isTrue();
        return finding.group();
    }
}
