package io.sluice.cli.internal.perf;

import io.sluice.cli.internal.common.ClientOptions;
import io.sluice.cli.internal.common.Destination;
import io.sluice.cli.internal.common.Terminal;
import io.sluice.cli.internal.common.UsageException;
import io.sluice.cli.internal.input.Bytes;
import io.sluice.cli.internal.input.Framing;
import io.sluice.cli.internal.input.Source;
import io.sluice.producer.ProducerConfig;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of kafka-producer-perf-test that say what to send. */
final class WorkloadOptions {
    private static final int DEFAULT_RECORD_BYTES = 100;
    private static final long DEFAULT_TRANSACTION_MILLIS = 3000;

    @Option(
            names = {"-t", "--topic"},
            paramLabel = "TOPIC",
            description = "The topic to fill.")
    @Nullable
    String topic;

    @Option(names = "--num-records", paramLabel = "N", description = "How many records; 1000000 unless set.")
    long records = 1_000_000;

    @Option(
            names = "--throughput",
            paramLabel = "PER_SECOND",
            description = "Records per second; -1, the default, is as fast as possible.")
    double recordsPerSecond = -1;

    @Option(
            names = "--record-size",
            paramLabel = "BYTES",
            description = "Send random letters; 100 unless another payload is chosen.")
    @Nullable
    Integer recordBytes;

    @Option(names = "--payload-file", paramLabel = "FILE", description = "Send this file's lines, picked at random.")
    @Nullable
    Path payloadFile;

    @Option(
            names = {"-D", "--payload-delimiter"},
            paramLabel = "TEXT",
            description = "Split that file at exactly this, not at line ends.")
    @Nullable
    String delimiter;

    @Option(names = "--payload-monotonic", description = "Send the numbers from 0 upwards.")
    boolean counts;

    @Option(
            names = "--key-distribution",
            paramLabel = "KIND",
            description = "none (the default), range (in turn) or random.")
    Keys keys = Keys.NONE;

    @Option(names = "--record-key-range", paramLabel = "N", description = "Keys are the numbers below this.")
    int keyRange;

    @Option(names = "--random-seed", paramLabel = "N", description = "0 unless set.")
    long seed;

    @Option(
            names = "--warmup-records",
            paramLabel = "N",
            description = "How many of the records to leave out of the steady state.")
    long warmUpRecords;

    @Option(names = "--transactional-id", paramLabel = "ID", description = "Send in transactions.")
    @Nullable
    String transactionalId;

    @Option(names = "--transaction-duration-ms", paramLabel = "MS", description = "Commit this often; 3000 unless set.")
    @Nullable
    Long transactionMillis;

    /** Adds the transactional id to the settings, if there is to be one. */
    Workload toWorkload(Map<String, Object> settings, Terminal terminal) {
        UsageException.require(topic != null || !ClientOptions.hasAddress(settings), "No topic: give --topic NAME");
        UsageException.require(records > 0, "--num-records must be 1 or more");
        UsageException.require(
                warmUpRecords >= 0 && warmUpRecords < records,
                "--warmup-records must be 0 or more, and below --num-records");
        UsageException.require(
                recordsPerSecond > 0 || recordsPerSecond < 0, "--throughput must be above 0, or -1 for no limit");
        UsageException.require(
                keys == Keys.NONE ? keyRange == 0 : keyRange > 0,
                "--key-distribution range or random and a --record-key-range above 0 go together");
        return new Workload(
                Objects.requireNonNullElse(topic, Destination.DEFAULT_TOPIC),
                records,
                warmUpRecords,
                recordsPerSecond,
                payloads(terminal),
                keys,
                keyRange,
                seed,
                transactionNanos(settings));
    }

    private Payloads payloads(Terminal terminal) {
        int chosen = (recordBytes == null ? 0 : 1) + (payloadFile == null ? 0 : 1) + (counts ? 1 : 0);
        UsageException.require(chosen <= 1, "Give only one of --record-size, --payload-file and --payload-monotonic");
        if (counts) return Payloads.counting();
        if (payloadFile == null) {
            return Payloads.letters(Objects.requireNonNullElse(recordBytes, DEFAULT_RECORD_BYTES), seed);
        }
        Framing framing =
                delimiter == null ? Framing.LINES : Framing.at(Bytes.delimiter("--payload-delimiter", delimiter));
        return Payloads.lines(Source.of(payloadFile), framing, terminal);
    }

    private long transactionNanos(Map<String, Object> settings) {
        String name = ProducerConfig.TRANSACTIONAL_ID_CONFIG;
        if (transactionalId != null) settings.put(name, transactionalId);
        if (transactionMillis != null) settings.putIfAbsent(name, "performance-producer-" + UUID.randomUUID());
        long millis = Objects.requireNonNullElse(transactionMillis, DEFAULT_TRANSACTION_MILLIS);
        UsageException.require(millis > 0, "--transaction-duration-ms must be 1 or more");
        return settings.containsKey(name) ? TimeUnit.MILLISECONDS.toNanos(millis) : 0;
    }
}
