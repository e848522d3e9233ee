package io.sluice.producer.internal.security;

import static io.sluice.producer.internal.config.SecuritySettings.SASL_JAAS_CONFIG;

import io.sluice.producer.ConfigException;
import io.sluice.producer.internal.config.Settings;
import io.sluice.producer.internal.config.SettingsFile;
import java.io.File;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.security.auth.login.AppConfigurationEntry;
import javax.security.auth.login.Configuration;
import org.jspecify.annotations.Nullable;

/** Finds the JAAS entry: in {@code sasl.jaas.config}, else in the JVM's login file, else in its installed configuration. */
final class LoginConfig {
    static final String SECTION = "KafkaClient";
    static final String FILE_PROPERTY = "java.security.auth.login.config";

    private static final Pattern SYSTEM_PROPERTY = Pattern.compile("\\$\\{([\\w./-]{1,200})}");

    private LoginConfig() {}

    static @Nullable JaasEntry find(Settings settings) {
        String inline = settings.orNull(SASL_JAAS_CONFIG);
        if (inline != null) return JaasParser.parseEntry(SASL_JAAS_CONFIG.name(), inline);
        String file = System.getProperty(FILE_PROPERTY);
        // A second = after the property's name means "this file only".
        return file == null ? installed() : fromFile(Path.of(file.replaceFirst("^=?(file:)?", "")));
    }

    static @Nullable JaasEntry fromFile(Path file) {
        String source = file + " (" + FILE_PROPERTY + ")";
        List<JaasEntry> entries =
                JaasParser.parseFile(source, SettingsFile.readText(file)).getOrDefault(SECTION, List.of());
        if (entries.isEmpty()) return null;
        if (entries.size() > 1) {
            throw new ConfigException("Section " + SECTION + " of " + source + " has several login modules; keep one");
        }
        return copy(entries.get(0).module(), entries.get(0).options(), true);
    }

    private static @Nullable JaasEntry installed() {
        AppConfigurationEntry[] entries;
        try {
            entries = Configuration.getConfiguration().getAppConfigurationEntry(SECTION);
        } catch (SecurityException e) { // not kept as the cause: it quotes the file
            throw new ConfigException(
                    "The JVM cannot read its login configuration; set " + SASL_JAAS_CONFIG + " instead");
        }
        if (entries == null || entries.length == 0) return null;
        return copy(entries[0].getLoginModuleName(), entries[0].getOptions(), false);
    }

    private static JaasEntry copy(String module, Map<String, ?> options, boolean expand) {
        Map<String, String> copied = new LinkedHashMap<>();
        options.forEach((name, value) -> copied.put(name, expand ? expand(value.toString()) : value.toString()));
        return new JaasEntry(module, copied);
    }

    /** In a login file, and only there, <code>${user.home}</code> stands for a system property. */
    private static String expand(String value) {
        return SYSTEM_PROPERTY.matcher(value).replaceAll(match -> {
            String name = match.group(1);
            return Matcher.quoteReplacement(
                    name.equals("/") ? File.separator : System.getProperty(name, match.group()));
        });
    }
}
