package io.sluice.producer.internal.security;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.producer.ConfigException;
import io.sluice.producer.internal.config.Printable;
import io.sluice.producer.internal.config.Setting;
import io.sluice.producer.internal.config.Settings;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keys or certificates as one setting gives them at one moment: the contents of a file, or inline text. */
final class KeyMaterial {
    private static final int MAX_BYTES = 16 << 20;
    private static final Pattern CERTIFICATE_FILE = Pattern.compile(".*\\.(pem|crt|\\d+)");

    private final Setting<String> setting;
    private final String origin;
    private final byte[] bytes;

    private KeyMaterial(Setting<String> setting, String origin, byte[] bytes) {
        this.setting = setting;
        this.origin = origin;
        this.bytes = bytes;
    }

    /** Reads whichever of these settings is set; null if none is. */
    static @Nullable KeyMaterial read(Settings settings, Setting<String> inline, List<Setting<String>> locations) {
        List<Setting<String>> given = Stream.concat(Stream.of(inline), locations.stream())
                .filter(settings::isSet)
                .toList();
        if (given.size() > 1) {
            throw new ConfigException(given.get(0) + " and " + given.get(1) + " are both set; remove one");
        }
        if (given.isEmpty()) return null;
        Setting<String> setting = given.get(0);
        String value = settings.get(setting);
        return setting == inline ? new KeyMaterial(inline, inline.name(), value.getBytes(UTF_8)) : load(setting, value);
    }

    private static KeyMaterial load(Setting<String> setting, String location) {
        if (Pem.appearsIn(location)) {
            throw new ConfigException(setting + " must name a file, but holds PEM text");
        }
        try {
            Path path = Path.of(location);
            byte[] bytes = Files.isDirectory(path) ? certificatesIn(path) : contentsOf(path, MAX_BYTES);
            return new KeyMaterial(setting, setting + " (" + Printable.of(path) + ")", bytes);
        } catch (NoSuchFileException e) {
            throw new ConfigException(
                    setting + ": " + Printable.of(Path.of(location).toAbsolutePath()) + " does not exist"
                            + hint(location),
                    e);
        } catch (IOException | InvalidPathException e) {
            throw new ConfigException("Cannot read " + setting + ": " + Printable.of(e) + hint(location), e);
        }
    }

    /** A properties file drops the single backslashes of a Windows path. */
    private static String hint(String location) {
        return location.matches("(?s)[A-Za-z]:[^\\\\/].*") ? ". In a properties file, write each \\ as \\\\" : "";
    }

    /** A directory in the manner of /etc/ssl/certs. */
    private static byte[] certificatesIn(Path directory) throws IOException {
        ByteArrayOutputStream all = new ByteArrayOutputStream();
        try (Stream<Path> files = Files.list(directory)) {
            for (Path file : files.sorted().toList()) {
                if (CERTIFICATE_FILE.matcher(file.getFileName().toString()).matches() && Files.isRegularFile(file)) {
                    all.writeBytes(contentsOf(file, MAX_BYTES - all.size()));
                }
            }
        }
        return all.toByteArray();
    }

    private static byte[] contentsOf(Path file, int maxBytes) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(maxBytes + 1);
            if (bytes.length > maxBytes) throw new IOException("more than 16 MiB at " + file);
            return bytes;
        }
    }

    boolean isFrom(Setting<String> candidate) {
        return setting == candidate;
    }

    byte[] bytes() {
        return bytes;
    }

    String text() {
        return new String(bytes, UTF_8);
    }

    ConfigException unusable(String why) {
        return new ConfigException("Cannot use " + origin + ": " + why);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof KeyMaterial that && Arrays.equals(bytes, that.bytes);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(bytes);
    }

    @Override
    public String toString() {
        return origin;
    }
}
