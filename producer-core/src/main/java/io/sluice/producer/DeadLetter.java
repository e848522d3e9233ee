package io.sluice.producer;

/**
 * A spooled record that a broker has refused for good. It is in the spool's {@code failed.jsonl}.
 *
 * @param record the record as it was stored: serialized, with its partition, timestamp and headers
 * @param reason why it was refused
 * @param explanation the same for a person, as in the file
 */
public record DeadLetter(ProducerRecord<byte[], byte[]> record, Reason reason, String explanation) {
    /** Leaves out the key and the value, which may be private. */
    @Override
    public String toString() {
        return "A record for " + record.topic() + " was refused as " + reason + ": " + explanation;
    }
}
