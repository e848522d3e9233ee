package io.sluice.jmh.internal;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.Arrays;
import java.util.Random;

/** The records of every benchmark: 8,192 keys, and a 100-byte JSON-like value for each. */
final class Orders {
    static final int COUNT = 8_192;
    static final int VALUE_BYTES = 100;

    private final byte[][] keys = new byte[COUNT][];
    private final byte[][] values = new byte[COUNT][];

    Orders() {
        Random random = new Random(1);
        for (int i = 0; i < COUNT; i++) {
            keys[i] = ("user-" + (10_000 + i)).getBytes(US_ASCII);
            String json =
                    "{\"order\":%d,\"status\":\"paid\",\"item\":\"sku-%d\",\"cents\":%d,\"currency\":\"EUR\",\"session\":\"%016x\"}"
                            .formatted(
                                    random.nextInt(100_000_000),
                                    random.nextInt(5_000),
                                    random.nextInt(20_000),
                                    random.nextLong());
            values[i] = Arrays.copyOf(json.getBytes(US_ASCII), VALUE_BYTES);
        }
    }

    byte[] key(int index) {
        return keys[index & (COUNT - 1)];
    }

    byte[] value(int index) {
        return values[index & (COUNT - 1)];
    }
}
