package io.sluice.kafka.internal;

import io.sluice.producer.internal.config.SpoolSettings;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Refuses a spool to frameworks that would lose data with one. A spooled record succeeds while it is only on this
 * machine's disk and has no offset, and these frameworks act on that success as if Kafka had the record.
 *
 * <p>A framework is known by the classes that make its producers, so a producer that the application's own code makes
 * inside a task or a processor may still have a spool.
 */
public final class SpoolRefusals {
    private static final String SPOOL_DIR = "spool.dir";

    private static final List<Framework> FRAMEWORKS = List.of(
            new Framework(
                    "Kafka Streams",
                    "it commits input offsets once flush returns, and checkpoints its stores by their changelogs' offsets",
                    "streams.processor.internals.ActiveTaskCreator",
                    "streams.processor.internals.StreamsProducer"),
            new Framework(
                    "MirrorMaker 2",
                    "it translates consumers' positions by the offsets of the records that it has copied",
                    "kafka.connect.mirror."),
            new Framework(
                    "Kafka Connect or MirrorMaker 2",
                    "it commits a source's position once a record succeeds, gives connectors the record's offset,"
                            + " and reads its own topics back after flush",
                    "kafka.connect.runtime.Worker$",
                    "kafka.connect.runtime.errors.DeadLetterQueueReporter",
                    "kafka.connect.storage.Kafka",
                    "kafka.connect.util.KafkaBasedLog"),
            new Framework(
                    "Debezium's schema history",
                    "it goes on past a schema change once its record succeeds, and reads it back from Kafka",
                    "io.debezium.storage.kafka."),
            checkpointing("Flink", "flink.connector.kafka.", "flink.streaming.connectors.kafka."),
            checkpointing("Spark", "spark.sql.kafka010."),
            checkpointing("Beam", "beam.sdk.io.kafka."));

    /** The makers are parts of class names, so that a relocated copy is known too. */
    private record Framework(String name, String reason, List<String> makers) {
        Framework(String name, String reason, String... makers) {
            this(name, reason, List.of(makers));
        }

        boolean isAmong(List<String> callers) {
            return callers.stream().anyMatch(caller -> makers.stream().anyMatch(caller::contains));
        }

        String refusal() {
            return SPOOL_DIR + " cannot be used under " + name + ": " + reason
                    + ", but a spooled record succeeds before Kafka has it. Remove " + SPOOL_DIR
                    + " from this producer's settings";
        }
    }

    private SpoolRefusals() {}

    /** Why the spool is refused, if the settings ask for one and one of these frameworks is making the producer. */
    public static Optional<String> ofCallers(Map<String, Object> settings) {
        if (SpoolSettings.directoryIn(settings).isEmpty()) return Optional.empty();
        List<String> callers = StackWalker.getInstance()
                .walk(frames -> frames.map(StackWalker.StackFrame::getClassName).toList());
        return FRAMEWORKS.stream()
                .filter(framework -> framework.isAmong(callers))
                .findFirst()
                .map(Framework::refusal);
    }

    private static Framework checkpointing(String name, String... makers) {
        return new Framework(
                name,
                "it completes a checkpoint once flush returns, and may restart the task on another machine",
                makers);
    }
}
