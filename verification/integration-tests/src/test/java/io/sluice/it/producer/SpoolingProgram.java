package io.sluice.it.producer;

import io.sluice.producer.KafkaProducer;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.StringSerializer;
import io.sluice.realkafka.internal.Jvm;
import io.sluice.realkafka.internal.Pace;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Sends numbered records through a spool until it is killed. It notes in a file how far each key's have succeeded. */
public final class SpoolingProgram {
    static final int KEYS = 16;
    private static final int RECORDS_PER_MILLISECOND = 20;

    private SpoolingProgram() {}

    /** Makes the file in which a run notes its successes. */
    static Path newNotes(Path file) throws IOException {
        return Files.write(file, new byte[KEYS * Integer.BYTES]);
    }

    /** By key, how many records have succeeded. */
    static int[] read(Path notes) throws IOException {
        int[] counts = new int[KEYS];
        ByteBuffer.wrap(Files.readAllBytes(notes)).asIntBuffer().get(counts);
        return counts;
    }

    /** Runs it in a JVM of its own. */
    static Process start(String topic, int round, Path notes, String... settings) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                Jvm.currentHome().resolve("bin/java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-cp",
                System.getProperty("java.class.path"),
                SpoolingProgram.class.getName(),
                topic,
                Integer.toString(round),
                notes.toString()));
        command.addAll(List.of(settings));
        return new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(
                        Path.of("target", "spool-kill.log").toFile()))
                .start();
    }

    /** Takes the topic, the round's number, the file for its notes, and then settings. */
    public static void main(String[] args) throws IOException {
        Map<String, Object> settings = new HashMap<>();
        Stream.of(args).skip(3).map(pair -> pair.split("=", 2)).forEach(pair -> settings.put(pair[0], pair[1]));
        // What is put into a mapped file outlives the process, with no moment in which it could be lost.
        MappedByteBuffer succeeded;
        try (FileChannel notes =
                FileChannel.open(Path.of(args[2]), StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            succeeded = notes.map(FileChannel.MapMode.READ_WRITE, 0, KEYS * Integer.BYTES);
        }
        var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
        Pace pace = new Pace(1000);
        for (int sent = 0; sent < 10_000_000; sent++) {
            if (sent % RECORDS_PER_MILLISECOND == 0) pace.awaitTick();
            int key = sent % KEYS;
            int number = sent / KEYS;
            producer.send(new ProducerRecord<>(args[0], "key-" + key, args[1] + " " + number), (metadata, failure) -> {
                if (failure != null) Runtime.getRuntime().halt(1);
                succeeded.putInt(key * Integer.BYTES, number + 1);
            });
        }
    }
}
