package io.sluice.producer.internal.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.producer.ConfigException;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Properties;
import java.util.stream.Collectors;

/** Reads settings from files as people save them. */
public final class SettingsFile {
    /** Ample for a whole bundle of certificates written inline. */
    private static final int MAX_BYTES = 4 << 20;

    private static final String BYTE_ORDER_MARK = "\uFEFF";

    private SettingsFile() {}

    public static Properties load(Path file) {
        return parse(file, readText(file));
    }

    /** Parses what {@link #readText} gave for this file. */
    public static Properties parse(Path file, String text) {
        // A space that nobody can see after a backslash would otherwise end a continued line.
        return parseKeepingSpaces(file, text.lines().map(String::stripTrailing).collect(Collectors.joining("\n")));
    }

    /** For files of separators and the like, where a space at the end of a line is part of the value. */
    public static Properties parseKeepingSpaces(Path file, String text) {
        Properties properties = new Properties();
        try {
            properties.load(new StringReader(text));
        } catch (IOException | IllegalArgumentException e) {
            throw new ConfigException(
                    file + " has a \\u without four hex digits after it; in a path or password, write each \\ as \\\\",
                    e);
        }
        return properties;
    }

    public static String readText(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(MAX_BYTES + 1);
            if (bytes.length > MAX_BYTES) {
                throw new ConfigException(file + " is over 4 MiB, too large to hold settings");
            }
            String text = UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
            return text.startsWith(BYTE_ORDER_MARK) ? text.substring(1) : text;
        } catch (CharacterCodingException e) {
            throw new ConfigException(file + " is not UTF-8 text; save it as UTF-8", e);
        } catch (NoSuchFileException e) {
            throw new ConfigException(file.toAbsolutePath() + " does not exist", e);
        } catch (IOException e) {
            throw new ConfigException("Cannot read " + file + ": " + e, e);
        }
    }
}
