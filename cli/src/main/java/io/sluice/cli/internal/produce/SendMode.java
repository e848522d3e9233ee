package io.sluice.cli.internal.produce;

import io.sluice.cli.internal.common.ClientOptions;
import io.sluice.producer.ProducerConfig;
import java.util.Map;

/** How a run hands its records to the producer. */
enum SendMode {
    /** Through writers, straight from the read buffer. */
    WRITE,

    /**
     * Through {@code send}, for plug-ins. A writer would call it too, after a copy of its own, and would not tell the topic
     * and sizes that an interceptor has given the record.
     */
    SEND,

    /** Through {@code send}, waiting on each future. */
    SEND_AND_WAIT;

    static SendMode of(Map<String, Object> settings, boolean oneAtATime) {
        if (oneAtATime) return SEND_AND_WAIT;
        return isSet(settings, ProducerConfig.INTERCEPTOR_CLASSES_CONFIG)
                        || isSet(settings, ProducerConfig.PARTITIONER_CLASS_CONFIG)
                ? SEND
                : WRITE;
    }

    private static boolean isSet(Map<String, Object> settings, String name) {
        Object value = ClientOptions.find(settings, name);
        return value != null && !value.toString().isBlank();
    }
}
