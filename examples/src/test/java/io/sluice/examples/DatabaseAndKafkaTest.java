package io.sluice.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import org.junit.jupiter.api.Test;

class DatabaseAndKafkaTest {
    @Test
    void eachOrderIsInBothOrInNeither() {
        String printed = Console.of(
                () -> assertThatCode(() -> DatabaseAndKafka.main(new String[0])).doesNotThrowAnyException());

        assertThat(printed)
                .contains(
                        "SENT: in the database false, in Kafka false",
                        "PREPARED: in the database false, in Kafka false",
                        "DATABASE_COMMITTED: in the database true, in Kafka true",
                        "RECOVERED: in the database false, in Kafka false",
                        "KAFKA_COMMITTED: in the database true, in Kafka true");
    }
}
