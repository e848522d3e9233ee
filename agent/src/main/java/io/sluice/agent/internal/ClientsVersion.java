package io.sluice.agent.internal;

import java.io.IOException;
import java.io.InputStream;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The releases of kafka-clients that the agent switches. */
final class ClientsVersion {
    static final String SUPPORTED = "3.4 to 4.4";

    private static final String RESOURCE = "/kafka/kafka-version.properties";
    private static final Pattern MAJOR_MINOR = Pattern.compile("(\\d{1,2})\\.(\\d{1,2})\\b");

    private ClientsVersion() {}

    /** The version of the jar that this class came from, or words that say why it is unknown. */
    static String of(Class<?> kafkaProducer) {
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
