package io.sluice.it.producer;

import io.sluice.producer.KafkaProducer;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.StringSerializer;
import io.sluice.realkafka.internal.Pace;
import java.io.IOException;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/** Sends numbered records through a spool until it is killed. It notes in a file how far each key's have succeeded. */
public final class SpoolingProgram {
    static final int KEYS = 16;
    private static final int RECORDS_PER_MILLISECOND = 20;

    private SpoolingProgram() {}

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
