package io.sluice.cli.internal.common;

import io.sluice.producer.internal.config.Settings;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/**
 * Translates what only librdkafka's files contain: its names, its ways to write a value, and its values for "off". A
 * value that cannot be translated is passed on, for the producer to refuse by name.
 */
final class KcatSettings {
    private static final String TOPIC_PREFIX = "topic.";
    private static final String FOREVER = Integer.toString(Integer.MAX_VALUE);

    /** librdkafka lets these be written after {@code topic.}, meaning every topic. */
    private static final Set<String> TOPIC_SETTINGS = Set.of(
            "acks",
            "request.required.acks",
            "request.timeout.ms",
            "message.timeout.ms",
            "delivery.timeout.ms",
            "compression.codec",
            "compression.type",
            "compression.level",
            "partitioner",
            "produce.offset.report",
            "queuing.strategy");

    /** These tune librdkafka's own queues, logs, version probing or consumer, and change no record. */
    private static final Pattern WITHOUT_EFFECT = Pattern.compile("debug|log[._].+|statistics\\.interval\\.ms"
            + "|api\\.version\\..+|broker\\.(version\\.fallback|address\\.(ttl|family))|builtin\\.features|enabled_events"
            + "|batch\\.num\\.messages|queue\\.buffering\\.(max\\.messages|backpressure\\.threshold)|queuing\\.strategy"
            + "|socket\\.(timeout\\.ms|blocking\\.max\\.ms|keepalive\\.enable|nagle\\.disable|max\\.fails)"
            + "|topic\\.metadata\\.(refresh\\.(fast\\..+|sparse)|propagation\\.max\\.ms)|reconnect\\.backoff\\.jitter\\.ms"
            + "|(message\\.copy|receive\\.message)\\.max\\.bytes|sticky\\.partitioning\\.linger\\.ms|enable\\.random\\.seed"
            + "|delivery\\.report\\.only\\.error|produce\\.offset\\.report|queued\\..+|enable\\.auto\\.offset\\.store");

    private final Map<String, Object> settings;
    private final Consumer<UsageException> onRefusal;
    private final Set<String> withoutEffect = new TreeSet<>();

    KcatSettings(Map<String, Object> settings, Consumer<UsageException> onRefusal) {
        this.settings = settings;
        this.onRefusal = onRefusal;
    }

    /** Adds one setting, in place of any earlier spelling of it. */
    void put(String writtenName, String value) {
        try {
            translate(writtenName, value);
        } catch (UsageException refusal) {
            onRefusal.accept(refusal);
        }
    }

    private void translate(String writtenName, String value) {
        String name = writtenName.strip();
        if (name.startsWith(TOPIC_PREFIX) && TOPIC_SETTINGS.contains(name.substring(TOPIC_PREFIX.length()))) {
            name = name.substring(TOPIC_PREFIX.length());
        }
        if (WITHOUT_EFFECT.matcher(name).matches()) {
            withoutEffect.add(name);
            return;
        }
        String word = value.strip().toLowerCase(Locale.ROOT);
        switch (Settings.standardName(name)) {
            case "bootstrap.servers" -> set(name, withPorts(value));
            case "linger.ms" -> set(name, roundedUp(value));
            case "delivery.timeout.ms" -> set(name, word.equals("0") ? FOREVER : decimal(value));
            case "connections.max.idle.ms" -> set(name, word.equals("0") ? "-1" : decimal(value));
            case "batch.size", "max.request.size" -> set(name, decimal(value));
            case "enable.idempotence",
                    "enable.gapless.guarantee",
                    "enable.metrics.push",
                    "enable.ssl.certificate.verification",
                    "allow.auto.create.topics" -> set(name, spelledOut(value));
            case "compression.type" -> {
                if (!word.equals("inherit")) set(name, value);
            }
            case "compression.level" -> set(name, number(name, value, -1, 12));
            case "ssl.ca.location" -> set(name, word.equals("probe") ? "" : value);
            case "socket.send.buffer.bytes", "socket.receive.buffer.bytes" -> {
                long bytes = number(name, value, 0, Integer.MAX_VALUE);
                set(name.substring("socket.".length()), bytes == 0 ? -1 : bytes);
            }
            case "topic.metadata.refresh.interval.ms" -> {
                long millis = number(name, value, -1, Integer.MAX_VALUE);
                set("metadata.max.age.ms", millis > 0 ? millis : FOREVER);
            }
            case "queue.buffering.max.kbytes" -> {
                // librdkafka's own default is a gigabyte, which a JVM may not have.
                long bytes = number(name, value, 1, Integer.MAX_VALUE) << 10;
                set("buffer.memory", Math.min(bytes, Runtime.getRuntime().maxMemory() / 4));
            }
            case "partitioner" ->
                set("partitioner.class", word.equals("murmur2_random") ? "" : new KcatPartitioner(word));
            default -> set(name, value);
        }
    }

    /** Translates what depends on other settings, and says which were left out. */
    void finish(Terminal terminal) {
        Object level = settings.remove("compression.level");
        if (level instanceof Long chosen) putLevel(chosen);
        if (settings.containsKey("sasl.kerberos.principal") && !settings.containsKey("sasl.jaas.config")) {
            settings.putIfAbsent("sasl.kerberos.service.name", "kafka");
        }
        // librdkafka takes a request timeout that is longer than a record's life. Unset, it is fitted to that life.
        long deliveryMillis = millisOf("delivery.timeout.ms");
        long requestMillis = millisOf("request.timeout.ms");
        if (deliveryMillis > 0 && requestMillis > 0 && deliveryMillis < requestMillis + millisOf("linger.ms")) {
            settings.remove("request.timeout.ms");
            terminal.note(
                    "request.timeout.ms is lowered to fit within the delivery timeout of " + deliveryMillis + " ms.");
        }
        if (!withoutEffect.isEmpty()) {
            terminal.note("These settings of librdkafka have no effect here: "
                    + Escaped.of(String.join(", ", withoutEffect)));
        }
    }

    /** librdkafka has one level, for whichever codec is chosen; -1 is the codec's default. */
    private void putLevel(long level) {
        if (level < 0) return;
        settings.putIfAbsent("compression.gzip.level", Math.max(1, Math.min(level, 9)));
        settings.putIfAbsent("compression.zstd.level", level);
        // Its levels below 3 are the fast compressor, which is the default here.
        if (level >= 3) settings.putIfAbsent("compression.lz4.level", level);
    }

    private void set(String name, Object value) {
        ClientOptions.set(settings, name, value);
    }

    /** 0 unless the setting is given as a plain number. */
    private long millisOf(String name) {
        String value = String.valueOf(ClientOptions.find(settings, name)).strip();
        return value.matches("\\d{1,10}") ? Long.parseLong(value) : 0;
    }

    private static long number(String name, String value, long min, long max) {
        String text = decimal(value).strip();
        UsageException.require(
                text.matches("-?\\d{1,10}") && Long.parseLong(text) >= min && Long.parseLong(text) <= max,
                name + " is '" + value + "'; give a whole number from " + min + " to " + max);
        return Long.parseLong(text);
    }

    private static String withPorts(String addresses) {
        if (addresses.contains("${")) return addresses;
        String hostWithoutPort = "(?<![^,\\s])((?:\\w+://)?(?:[\\w.-]+|\\[[\\w:.%]+]))(?![^,\\s])";
        return addresses.replaceAll(hostWithoutPort, "$1:9092");
    }

    private static String roundedUp(String millis) {
        if (!millis.strip().matches("(\\d{1,9}\\.?\\d{0,20}|\\.\\d{1,20})([eE][+-]?\\d)?")) return millis;
        return new BigDecimal(millis.strip()).setScale(0, RoundingMode.CEILING).toPlainString();
    }

    private static String decimal(String number) {
        return number.strip().matches("0[xX]\\p{XDigit}{1,8}")
                ? Long.decode(number.strip()).toString()
                : number;
    }

    private static String spelledOut(String truth) {
        return switch (truth.strip().toLowerCase(Locale.ROOT)) {
            case "t", "1" -> "true";
            case "f", "0" -> "false";
            default -> truth;
        };
    }
}
