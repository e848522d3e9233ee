package io.sluice.apps.flink;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.ExceptionUtils;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.TransactionState;

/**
 * Runs jobs one after another. Each writes the numbers below a count to a topic of its own. The arguments are the
 * cluster's address, a folder for checkpoints, the count, and then pairs of a story's name and its topic.
 */
public final class Stories {
    /** Adds a sink to the stream, and runs the job to its end. */
    public interface Writer {
        void write(DataStream<String> numbers, Target target) throws Exception;
    }

    /** @param pooling whether transactional ids are reused, which connector 4.0 brought */
    public record Target(
            String address, String topic, DeliveryGuarantee guarantee, boolean pooling, Map<String, String> settings) {}

    private final Writer writer;
    private final String address;
    private final String topic;
    private final Path checkpoints;
    private final long count;
    private final Map<String, String> options = new HashMap<>();
    private boolean pooling;

    private Stories(Writer writer, String[] args, String topic) {
        this.writer = writer;
        this.address = args[0];
        this.topic = topic;
        this.checkpoints = Path.of(args[1], topic);
        this.count = Long.parseLong(args[2]);
        options.put("execution.checkpointing.interval", "100 ms");
        options.put("execution.checkpointing.dir", checkpoints.toUri().toString());
        options.put("execution.checkpointing.externalized-checkpoint-retention", "RETAIN_ON_CANCELLATION");
        options.put("restart-strategy.type", "none");
    }

    public static void main(String[] args) throws Exception {
        run(SinkWriter::write, args);
    }

    public static void run(Writer writer, String[] args) throws Exception {
        for (int i = 3; i < args.length; i += 2) new Stories(writer, args, args[i + 1]).tell(args[i]);
    }

    private void tell(String story) throws Exception {
        switch (story) {
            case "no-guarantee" -> writeWithoutFailure(DeliveryGuarantee.NONE);
            case "at-least-once" -> writeWithoutFailure(DeliveryGuarantee.AT_LEAST_ONCE);
            case "restart", "restart-pooling" -> {
                pooling = story.endsWith("pooling");
                options.put("restart-strategy.type", "fixed-delay");
                options.put("restart-strategy.fixed-delay.attempts", "1");
                options.put("restart-strategy.fixed-delay.delay", "0 s");
                writeExactlyOnce(true);
            }
            case "apache-then-sluice" -> failAndRestore(false);
            case "sluice-then-apache" -> failAndRestore(true);
            default -> throw new IllegalArgumentException("There is no story " + story);
        }
    }

    private void writeWithoutFailure(DeliveryGuarantee guarantee) throws Exception {
        StreamExecutionEnvironment flink = LocalCluster.with(options);
        writer.write(flink.fromSequence(0, count - 1).map(Object::toString), target(guarantee, true));
    }

    private void writeExactlyOnce(boolean onSluice) throws Exception {
        StreamExecutionEnvironment flink = LocalCluster.with(options);
        DataStream<String> numbers = flink.fromSequence(0, count - 1)
                .uid("numbers")
                .flatMap(new FailBeforeCommit(checkpoints))
                .uid("failure");
        writer.write(numbers, target(DeliveryGuarantee.EXACTLY_ONCE, onSluice));
    }

    private void failAndRestore(boolean firstOnSluice) throws Exception {
        try {
            writeExactlyOnce(firstOnSluice);
            throw new AssertionError("The job was to fail");
        } catch (Exception failure) {
            if (ExceptionUtils.findThrowableWithMessage(failure, FailBeforeCommit.MESSAGE)
                    .isEmpty()) throw failure;
        }
        checkThatATransactionIsOpen();
        try (Stream<Path> files = Files.walk(checkpoints)) {
            List<Path> retained =
                    files.filter(file -> file.endsWith("_metadata")).toList();
            if (retained.size() != 1) throw new AssertionError("Expected one checkpoint, and found " + retained);
            options.put("execution.state-recovery.path", retained.get(0).toUri().toString());
        }
        writeExactlyOnce(!firstOnSluice);
    }

    private void checkThatATransactionIsOpen() throws Exception {
        try (Admin admin = Admin.create(Map.of("bootstrap.servers", address))) {
            boolean open = admin.listTransactions().all().get().stream()
                    .anyMatch(each ->
                            each.transactionalId().startsWith(topic) && each.state() == TransactionState.ONGOING);
            if (!open) throw new AssertionError("The job has left no transaction for the next one to commit");
        }
    }

    private Target target(DeliveryGuarantee guarantee, boolean onSluice) {
        Map<String, String> settings = new HashMap<>(Map.of("transaction.timeout.ms", "300000"));
        if (!onSluice) settings.put("sluice.enabled", "false");
        return new Target(address, topic, guarantee, pooling, settings);
    }
}
