package io.sluice.examples;

import io.sluice.producer.ConfigException;
import io.sluice.producer.KafkaProducer;
import io.sluice.producer.Producer;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.RecordMetadata;
import io.sluice.producer.StringSerializer;
import io.sluice.producer.VoidSerializer;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Sends each line of a UTF-8 file as one record, passing over blank lines, and prints what was acknowledged. */
public final class SendFile {
    /** No longer line could fit in a request, and a file without line ends must not fill the heap. */
    private static final int MAX_LINE_CHARACTERS = 1 << 20;

    // Callbacks and the main thread both write these; guarded by this.
    private final Map<Integer, LongSummaryStatistics> offsetsByPartition = new TreeMap<>();
    private long failures;

    private SendFile() {}

    public static void main(String[] args) {
        if (!run(args)) System.exit(1);
    }

    /** Returns whether every line was acknowledged. */
    static boolean run(String... args) {
        if (args.length < 1 || args.length > 3) {
            System.err.println("Usage: SendFile FILE [ADDRESS [TOPIC]]");
            return false;
        }
        String topic = args.length > 2 ? args[2] : "lines";
        SendFile job = new SendFile();
        try (BufferedReader file = Files.newBufferedReader(Path.of(args[0]));
                var destination = Destination.of(Arrays.copyOfRange(args, 1, args.length), topic);
                var producer = KafkaProducer.builder(destination.address())
                        .requestTimeout(Duration.ofSeconds(10))
                        .deliveryTimeout(Duration.ofSeconds(15))
                        .build(new VoidSerializer(), new StringSerializer())) {
            job.send(file, producer, topic);
        } catch (NoSuchFileException e) {
            job.fail(args[0] + " does not exist");
        } catch (CharacterCodingException e) {
            job.fail(args[0] + " is not UTF-8 text; save it as UTF-8");
        } catch (IOException | ConfigException e) {
            job.fail("Cannot send " + args[0] + ": " + e);
        }
        return job.report(topic);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // the callback gets the same outcome
    private void send(BufferedReader file, Producer<Void, String> producer, String topic) throws IOException {
        skip(file, '\uFEFF');
        long number = 0;
        for (String line = readLine(file); line != null && !hasFailed(); line = readLine(file)) {
            long lineNumber = ++number;
            if (line.isBlank()) continue;
            producer.send(new ProducerRecord<>(topic, line), (written, exception) -> {
                if (exception == null) {
                    acknowledge(written);
                } else {
                    fail("Stopping, because line " + lineNumber + " failed: " + exception.getMessage());
                }
            });
        }
    }

    /** Like {@link BufferedReader#readLine}, with a limit. */
    private static @Nullable String readLine(BufferedReader file) throws IOException {
        StringBuilder line = new StringBuilder();
        for (int c = file.read(); c != '\n'; c = file.read()) {
            if (c == -1) return line.isEmpty() ? null : line.toString();
            if (c == '\r') {
                skip(file, '\n');
                break;
            }
            if (line.length() == MAX_LINE_CHARACTERS) {
                throw new IOException("a line is over 1 MiB, too long for one record");
            }
            line.append((char) c);
        }
        return line.toString();
    }

    private static void skip(BufferedReader file, char ifNext) throws IOException {
        file.mark(1);
        if (file.read() != ifNext) file.reset();
    }

    private synchronized void acknowledge(RecordMetadata written) {
        offsetsByPartition
                .computeIfAbsent(written.partition(), partition -> new LongSummaryStatistics())
                .accept(written.offset());
    }

    private synchronized void fail(String why) {
        if (failures++ == 0) System.err.println(why);
    }

    private synchronized boolean hasFailed() {
        return failures > 0;
    }

    private synchronized boolean report(String topic) {
        long lines = offsetsByPartition.values().stream()
                .mapToLong(LongSummaryStatistics::getCount)
                .sum();
        System.out.println("Lines acknowledged: " + lines);
        offsetsByPartition.forEach((partition, offsets) -> System.out.printf(
                "  %s-%d: %d, at offsets %d to %d%n",
                topic, partition, offsets.getCount(), offsets.getMin(), offsets.getMax()));
        return failures == 0;
    }
}
