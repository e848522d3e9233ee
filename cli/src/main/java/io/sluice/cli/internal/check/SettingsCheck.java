package io.sluice.cli.internal.check;

import io.sluice.producer.internal.config.BatchSettings;
import io.sluice.producer.internal.config.DeliverySettings;
import io.sluice.producer.internal.config.Settings;
import java.util.regex.Pattern;

/** Looks for settings of the producer that are unsafe, by themselves or with a topic's. */
final class SettingsCheck {
    private static final int FIRST_PRODUCE_VERSION_WITH_ZSTD = 7;

    /** Record batches, and with them headers and idempotence, came in 0.11. */
    private static final Pattern OLD_FORMAT = Pattern.compile("0\\.(8|9|10)(\\..*)?");

    private final Settings settings;
    private final Report report;

    SettingsCheck(Settings settings, Report report) {
        this.settings = settings;
        this.report = report;
    }

    void checkAlone() {
        int inFlight = settings.get(DeliverySettings.MAX_IN_FLIGHT);
        if (settings.idempotent()) {
            report.pass("retries", "idempotence keeps them from duplicating or reordering records");
        } else if (settings.get(DeliverySettings.RETRIES) > 0 && inFlight > 1 && settings.acks() != 0) {
            report.warn(
                    "retries",
                    "without idempotence and with " + inFlight + " requests in flight, a retry can reorder records",
                    "use acks=all with enable.idempotence=true, or set max.in.flight.requests.per.connection=1");
        }
        if (settings.acks() != -1) {
            report.warn(
                    "acks",
                    "with acks=" + settings.acks()
                            + " a record counts as sent before it is replicated, and is lost if its leader dies",
                    "set acks=all");
        }
    }

    void compareWith(TopicFacts topic) {
        compareSizes(topic);
        compareCodecs(topic);
        checkFormat(topic);
        if (settings.acks() == -1) checkDurability(topic);
    }

    private void compareSizes(TopicFacts topic) {
        int ours = settings.get(BatchSettings.MAX_REQUEST_SIZE);
        if (ours > topic.maxBatchBytes()) {
            report.warn(
                    "size",
                    "max.request.size=" + ours + " is above the topic's max.message.bytes=" + topic.maxBatchBytes()
                            + ", so the broker refuses records that the producer accepts",
                    "lower max.request.size to " + topic.maxBatchBytes() + ", or raise the topic's limit");
        } else {
            report.pass("size", "max.request.size fits the topic's max.message.bytes");
        }
    }

    private void compareCodecs(TopicFacts topic) {
        String ours = settings.forTopic(topic.name()).codec().configName();
        String written = topic.configs().getOrDefault("compression.type", "producer");
        String theirs = written.equals("uncompressed") ? "none" : written;
        if (ours.equals("zstd") && topic.produceVersion() < FIRST_PRODUCE_VERSION_WITH_ZSTD) {
            report.fail("codec", "the broker is too old for zstd", "use another codec, or Kafka 2.1 or later");
        } else if (theirs.equals("producer") || theirs.equals(ours)) {
            report.pass("codec", "the broker stores batches as they come (" + ours + ")");
        } else {
            report.warn(
                    "codec",
                    "the topic has compression.type=" + written + " and the producer " + ours
                            + ", so the broker recompresses every batch",
                    "set compression.type=" + theirs + " on the producer, or compression.type=producer on the topic");
        }
    }

    private void checkFormat(TopicFacts topic) {
        String format = topic.configs().getOrDefault("message.format.version", "");
        if (topic.ignoresMessageFormat() || !OLD_FORMAT.matcher(format).matches()) return;
        String fact = "the topic has the old message.format.version=" + format;
        String cure = "raise the topic's message.format.version to 0.11.0 or later";
        if (settings.idempotent()) {
            report.fail("format", fact + ", which refuses idempotent producers", cure);
        } else {
            report.warn("format", fact + ", so the broker converts every batch and cannot store headers", cure);
        }
    }

    private void checkDurability(TopicFacts topic) {
        int least = topic.minInSync();
        if (topic.replicas() == 1) {
            report.warn(
                    "durability",
                    "acks=all means one copy here: the topic has 1 replica, and min.insync.replicas=" + least,
                    "for data that matters use 3 replicas and min.insync.replicas=2");
        } else if (least == 1) {
            report.warn(
                    "durability",
                    "with min.insync.replicas=1, acks=all is satisfied by the leader alone once its followers lag",
                    "set min.insync.replicas=2 on the topic"
                            + (topic.replicas() == 2 ? ", and add a third replica" : ""));
        } else if (least >= topic.replicas()) {
            report.warn(
                    "durability",
                    "with min.insync.replicas=" + least + " and " + topic.replicas()
                            + " replicas, writing stops whenever one broker restarts",
                    topic.replicas() == 2
                            ? "add a third replica"
                            : "set min.insync.replicas=" + (topic.replicas() - 1) + " on the topic");
        } else {
            report.pass("durability", "each record is on at least " + least + " of " + topic.replicas() + " replicas");
        }
    }
}
