package io.sluice.agent.internal;

import java.io.IOException;
import java.io.InputStream;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The releases of kafka-clients that the agent switches. */
final class ClientsVersion {
    private static final String SUPPORTED = "3.4 to 4.4";

    private static final String RESOURCE = "/kafka/kafka-version.properties";
    private static final Pattern MAJOR_MINOR = Pattern.compile("(\\d{1,2})\\.(\\d{1,2})\\b");

    private ClientsVersion() {}

    /** Says why this copy of kafka-clients cannot be switched, or returns null if it can. */
    static @Nullable String obstacle(Class<?> kafkaProducer, Relocation relocation) {
        String version;
        if (relocation.movesKafka()) {
            // Shaded jars often leave the version out, as Flink's does, and then the one that is found is another
            // copy's. A release that is too new is recognized only by a method that Sluice does not know.
            if (isAtLeastOldestSupported(kafkaProducer, relocation)) return null;
            version = "a shaded copy of an older one";
        } else {
            version = of(kafkaProducer);
            if (isSupported(version)) return null;
        }
        return "Sluice supports kafka-clients " + SUPPORTED + ", and this is " + version;
    }

    /** {@code CommonClientConfigs.metricsReporters} came with 3.4 (KIP-830). */
    private static boolean isAtLeastOldestSupported(Class<?> kafkaProducer, Relocation relocation) {
        String name =
                relocation.apply("org/apache/kafka/clients/CommonClientConfigs").replace('/', '.');
        try {
            Class<?> configs = Class.forName(name, false, kafkaProducer.getClassLoader());
            return Stream.of(configs.getMethods())
                    .anyMatch(method -> method.getName().equals("metricsReporters"));
        } catch (ClassNotFoundException e) {
            return false;
        }
    }

    /** The version of the jar that this class came from, or words that say why it is unknown. */
    private static String of(Class<?> kafkaProducer) {
        Properties stamp = new Properties();
        try (InputStream in = kafkaProducer.getResourceAsStream(RESOURCE)) {
            if (in != null) stamp.load(in);
        } catch (IOException e) {
            return "a jar whose " + RESOURCE + " cannot be read (" + e + ")";
        }
        return stamp.getProperty("version", "a jar without " + RESOURCE).strip();
    }

    static boolean isSupported(String version) {
        Matcher number = MAJOR_MINOR.matcher(version);
        if (!number.lookingAt()) return false;
        // Confluent numbers its builds of Apache's source four major versions ahead: 7.9.0-ccs is 3.9.
        int major = Integer.parseInt(number.group(1)) - (version.endsWith("-ccs") ? 4 : 0);
        int minor = Integer.parseInt(number.group(2));
        return (major == 3 && minor >= 4) || (major == 4 && minor <= 4);
    }
}
