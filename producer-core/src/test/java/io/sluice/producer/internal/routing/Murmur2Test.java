package io.sluice.producer.internal.routing;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.Test;

class Murmur2Test {
    @Test
    void placesEveryKeyWhereApachesClientDoes() {
        Random random = new Random(7);
        for (int i = 0; i < 20_000; i++) {
            byte[] key = new byte[i % 67];
            random.nextBytes(key);
            int count = 1 + random.nextInt(1_000);

            assertThat(Murmur2.hash(key)).isEqualTo(Utils.murmur2(key));
            assertThat(Murmur2.partition(Murmur2.hash(key), count))
                    .isEqualTo(Utils.toPositive(Utils.murmur2(key)) % count);
        }
    }
}
