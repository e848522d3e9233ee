package io.sluice.producer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class ProducerRecordTest {
    @Test
    void lookingAtEmptyHeadersChangesNothing() {
        var looked = new ProducerRecord<>("orders", "k", "v");
        var untouched = new ProducerRecord<>("orders", "k", "v");

        assertThat(looked.headers()).isEmpty();

        assertThat(looked.hasHeaders()).isFalse();
        assertThat(looked).isEqualTo(untouched).hasSameHashCodeAs(untouched).hasToString(untouched.toString());
    }

    @Test
    void headersAreCopiedSoThatRecordsDoNotShareThem() {
        Headers shared = new RecordHeaders().add("trace", new byte[] {1});
        var record = new ProducerRecord<>("orders", null, "k", "v", shared);

        record.headers().add("id", null);

        assertThat(shared).hasSize(1);
        assertThat(record.hasHeaders()).isTrue();
        assertThat(record.headers()).extracting(Header::key).containsExactly("trace", "id");
    }

    @Test
    void partitionAndTimestampAreEachOptional() {
        var partitioned = new ProducerRecord<>("orders", 3, "k", "v");
        var timed = new ProducerRecord<>("orders", null, 3L, "k", "v");
        var plain = new ProducerRecord<>("orders", "k", "v");

        assertThat(partitioned).returns(3, ProducerRecord::partition).returns(null, ProducerRecord::timestamp);
        assertThat(timed).returns(null, ProducerRecord::partition).returns(3L, ProducerRecord::timestamp);
        assertThat(plain).returns(null, ProducerRecord::partition).returns(null, ProducerRecord::timestamp);
        assertThat(partitioned)
                .isNotEqualTo(timed)
                .isNotEqualTo(plain)
                .isEqualTo(new ProducerRecord<>("orders", 3, "k", "v"));
    }

    @Test
    void aHeaderKeyMayRepeat() {
        Headers headers =
                new RecordHeaders().add("a", new byte[] {1}).add("b", null).add("a", new byte[] {2});

        assertThat(headers.headers("a")).hasSize(2);
        assertThat(headers.lastHeader("a")).isEqualTo(new RecordHeader("a", new byte[] {2}));
        assertThat(headers.remove("a").toArray()).containsExactly(new RecordHeader("b", null));
        assertThat(headers.lastHeader("a")).isNull();
    }

    @Test
    void impossiblePartsAreRefusedAtOnce() {
        assertThatThrownBy(() -> new ProducerRecord<>(null, "v")).hasMessageContaining("topic");
        assertThatThrownBy(() -> new ProducerRecord<>("t", -1, "k", "v")).hasMessageContaining("partition is -1");
        assertThatThrownBy(() -> new ProducerRecord<>("t", 0, -5L, "k", "v")).hasMessageContaining("timestamp is -5");
    }
}
