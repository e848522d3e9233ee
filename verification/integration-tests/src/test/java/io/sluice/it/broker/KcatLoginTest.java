package io.sluice.it.broker;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.MiniBroker;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** librdkafka logs in to the mini-broker, though its older releases bend SCRAM's rule for nonces. */
class KcatLoginTest {
    @ParameterizedTest
    @ValueSource(strings = {"PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"})
    void producesAfterALogin(String mechanism) throws Exception {
        Kcat.assumeInstalled();
        try (MiniBroker broker = MiniBroker.builder().user("app", "secret").start()) {
            String arguments =
                    "-P -t orders -X security.protocol=SASL_PLAINTEXT -X sasl.username=app -X sasl.password=secret";

            Kcat.run(broker.bootstrapServers(), "tea\n", (arguments + " -X sasl.mechanisms=" + mechanism).split(" "));

            assertThat(broker.values("orders")).containsExactly("tea");
        }
    }
}
