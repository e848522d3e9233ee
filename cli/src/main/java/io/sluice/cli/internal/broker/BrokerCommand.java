package io.sluice.cli.internal.broker;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.broker.MiniBroker;
import io.sluice.broker.StoredRecord;
import io.sluice.cli.internal.common.Escaped;
import io.sluice.cli.internal.common.ExitCode;
import io.sluice.cli.internal.common.Subcommand;
import io.sluice.cli.internal.common.Terminal;
import io.sluice.cli.internal.common.Units;
import io.sluice.cli.internal.common.UsageException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code sluice broker}. */
@Command(
        description = {
            "Run the mini-broker until Ctrl-C.",
            "Any Kafka client can use it. It listens on loopback, and keeps records in memory only."
        },
        abbreviateSynopsis = true,
        sortOptions = false,
        footerHeading = "%nExamples:%n",
        footer = {"  sluice broker --topic orders:12 --print", "  sluice broker --nodes 3 --port 19092"})
public final class BrokerCommand implements Subcommand {
    private static final long DEFAULT_STORED_BYTES = 256L << 20;

    private final Terminal terminal;

    @Option(names = "--nodes", paramLabel = "N", description = "The number of nodes; 1 unless set.")
    int nodes = 1;

    @Option(
            names = "--port",
            paramLabel = "PORT",
            description = "The first node's port, 9092 unless set; the others follow it. 0 takes any free ports.")
    int port = 9092;

    @Option(
            names = {"-t", "--topic"},
            paramLabel = "NAME[:PARTITIONS]",
            description = "A topic to create. Others are created on first use, with one partition.")
    List<String> topics = new ArrayList<>();

    @Option(names = "--print", description = "Show each record as it arrives, with control characters escaped.")
    boolean prints;

    @Option(
            names = "--max-stored-bytes",
            paramLabel = "BYTES",
            description = "Beyond this the oldest records are dropped; 256 MiB or a quarter of the heap unless set.")
    long maxStoredBytes = Math.min(DEFAULT_STORED_BYTES, Runtime.getRuntime().maxMemory() / 4);

    public BrokerCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public int run() {
        CompletableFuture<Void> stopped = new CompletableFuture<>();
        terminal.interruption().onRaise(() -> stopped.complete(null));
        try (MiniBroker broker = MiniBroker.builder()
                .nodes(nodes)
                .port(port)
                .maxStoredBytes(maxStoredBytes)
                .start()) {
            if (prints) broker.onRecord(record -> terminal.out().println(describe(record)));
            for (String topic : topics) create(topic, broker);
            terminal.out().println("Listening on " + broker.bootstrapServers());
            terminal.note("The newest " + Units.size(maxStoredBytes)
                    + " of records are kept, in memory. Ctrl-C stops the broker.");
            stopped.join();
            return ExitCode.INTERRUPTED;
        } catch (IllegalArgumentException wrong) {
            throw new UsageException(String.valueOf(wrong.getMessage()));
        }
    }

    private static void create(String topic, MiniBroker broker) {
        String[] parts = topic.split(":", 2);
        try {
            broker.createTopic(parts[0], parts.length == 1 ? 1 : Integer.parseInt(parts[1].strip()));
        } catch (NumberFormatException e) {
            throw new UsageException("--topic " + topic + " should be NAME or NAME:PARTITIONS, such as orders:12");
        } catch (IllegalArgumentException wrong) {
            throw new UsageException("--topic " + topic + ": " + wrong.getMessage());
        }
    }

    private static String describe(StoredRecord record) {
        StringBuilder line = new StringBuilder(record.topic() + "-" + record.partition() + "@" + record.offset());
        if (record.key() != null) line.append(" key=").append(Escaped.quoted(record.key()));
        for (StoredRecord.Header header : record.headers()) {
            line.append(" header ")
                    .append(Escaped.quoted(header.key().getBytes(UTF_8)))
                    .append('=')
                    .append(Escaped.quoted(header.value()));
        }
        return line.append(" value=").append(Escaped.quoted(record.value())).toString();
    }
}
