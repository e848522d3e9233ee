package io.sluice.cli.internal.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.cli.internal.common.Terminal;
import io.sluice.cli.internal.common.UsageException;
import io.sluice.producer.internal.config.SettingsFile;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/** The properties of kafka-console-producer's line reader. */
final class ReaderProperties {
    private static final List<String> NAMES = List.of(
            "parse.key",
            "key.separator",
            "parse.headers",
            "headers.delimiter",
            "headers.separator",
            "headers.key.separator",
            "ignore.error",
            "null.marker");

    private final Map<String, String> values = new HashMap<>();

    ReaderProperties(@Nullable Path file, List<String> assignments, Terminal terminal) {
        if (file != null) {
            Properties loaded = SettingsFile.parseKeepingSpaces(file, SettingsFile.readText(file));
            for (String name : loaded.stringPropertyNames()) put(name, loaded.getProperty(name), terminal);
        }
        for (String assignment : assignments) {
            int equals = assignment.indexOf('=');
            put(
                    equals < 0 ? assignment : assignment.substring(0, equals),
                    equals < 0 ? "" : assignment.substring(equals + 1),
                    terminal);
        }
    }

    private void put(String written, String value, Terminal terminal) {
        String name = written.strip().toLowerCase(Locale.ROOT);
        if (NAMES.contains(name)) {
            values.put(name, value);
        } else {
            terminal.complain("The reader property " + written + " has no effect. There are " + String.join(", ", NAMES)
                    + "; producer settings go after --command-property");
        }
    }

    boolean isEmpty() {
        return values.isEmpty();
    }

    boolean isOn(String name) {
        String value = values.getOrDefault(name, "false").strip();
        if (value.equalsIgnoreCase("true")) return true;
        if (value.equalsIgnoreCase("false")) return false;
        throw new UsageException(name + " is '" + value + "'; give true or false");
    }

    byte[] separator(String name, String otherwise) {
        return Bytes.checkedDelimiter(name, values.getOrDefault(name, otherwise).getBytes(UTF_8));
    }

    byte @Nullable [] nullMarker() {
        String marker = values.get("null.marker");
        return marker == null ? null : marker.getBytes(UTF_8);
    }
}
