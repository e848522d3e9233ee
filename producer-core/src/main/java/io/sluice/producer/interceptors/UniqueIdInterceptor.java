package io.sluice.producer.interceptors;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.sluice.producer.ConfigException;
import io.sluice.producer.ProducerInterceptor;
import io.sluice.producer.ProducerRecord;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Stamps each record with a header that holds a unique id, as UUID text, by which consumers can drop duplicates. A
 * record that has the header keeps it.
 *
 * <p>The header is added to the record itself, so sending the same object again, as after {@code MAYBE_WRITTEN},
 * repeats its id. For that, list this before interceptors that replace the record. Ids are unique but not secret.
 *
 * @param <K> the key's type
 * @param <V> the value's type
 */
public final class UniqueIdInterceptor<K, V> implements ProducerInterceptor<K, V> {
    /** The setting that names the header. */
    public static final String HEADER_CONFIG = "sluice.interceptor.id.header";

    /** The header's name, unless another is given. */
    public static final String DEFAULT_HEADER = "record-id";

    // Counting from a random UUID spares each record a call to SecureRandom, which threads would queue for.
    private final UUID origin = UUID.randomUUID();
    private final AtomicLong issued = new AtomicLong();
    private String header;

    /** Stamps {@link #DEFAULT_HEADER}, or in {@code interceptor.classes} the one that {@link #HEADER_CONFIG} names. */
    public UniqueIdInterceptor() {
        this(DEFAULT_HEADER);
    }

    public UniqueIdInterceptor(String header) {
        this.header = checked(header);
    }

    @Override
    public void configure(Map<String, ?> configs) {
        Object name = configs.get(HEADER_CONFIG);
        if (name != null) header = checked(name.toString().strip());
    }

    @Override
    public ProducerRecord<K, V> onSend(ProducerRecord<K, V> record) {
        if (record.headers().lastHeader(header) == null) {
            // XOR leaves the variant bits alone for the first 2^62 ids.
            long low = origin.getLeastSignificantBits() ^ issued.getAndIncrement();
            UUID id = new UUID(origin.getMostSignificantBits(), low);
            record.headers().add(header, id.toString().getBytes(US_ASCII));
        }
        return record;
    }

    private static String checked(String header) {
        if (header.isBlank()) throw new ConfigException(HEADER_CONFIG, header, "name a header, such as record-id");
        return header;
    }
}
