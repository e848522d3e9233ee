package io.sluice.examples;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.producer.ByteArraySerializer;
import io.sluice.producer.DeliveryException;
import io.sluice.producer.KafkaProducer;
import io.sluice.producer.RecordWriter;
import io.sluice.producer.WriteListener;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.LongAdder;

/** Writes sensor readings from two reused buffers. A writer makes no record object and no future for them. */
public final class WriteBytes {
    private static final int READINGS = 100_000;
    private static final int SENSORS = 100;
    private static final byte[] CELSIUS = "celsius".getBytes(UTF_8);

    private WriteBytes() {}

    public static void main(String[] args) {
        Tally tally = new Tally();
        ByteBuffer key = ByteBuffer.allocate(Integer.BYTES);
        ByteBuffer value = ByteBuffer.allocate(Long.BYTES + Double.BYTES);

        try (var destination = Destination.of(args, "readings");
                var producer = KafkaProducer.builder(destination.address())
                        .build(new ByteArraySerializer(), new ByteArraySerializer());
                RecordWriter out = producer.writer("readings", tally)) {
            for (int reading = 0; reading < READINGS; reading++) {
                key.clear().putInt(reading % SENSORS).flip();
                value.clear().putLong(reading).putDouble(20 + Math.sin(reading)).flip();
                out.key(key).value(value).header("unit", CELSIUS).write(); // copies them, so they can be filled again
            }
        } // closing the writer waits for every outcome
        System.out.println(tally.written + " written, " + tally.failed + " failed");
    }

    private static final class Tally implements WriteListener {
        final LongAdder written = new LongAdder();
        final LongAdder failed = new LongAdder();

        @Override
        public void onWritten(int count) {
            written.add(count);
        }

        /** Records are numbered from 0 as they are written, so the number is that of the reading. */
        @Override
        public void onFailed(long number, DeliveryException failure) {
            failed.increment();
            System.err.println("Reading " + number + ": " + failure.getMessage());
        }
    }
}
