package io.sluice.producer.internal.config;

import io.sluice.producer.ConfigException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.jspecify.annotations.Nullable;

/** Does the work of one of Apache's three stock config providers, with its {@code param} limits. */
final class ValueProvider {
    private enum Source {
        FILE,
        DIRECTORY,
        ENVIRONMENT
    }

    private final String prefix;
    private final Source source;
    private final List<String> allowedPaths;
    private final Pattern allowedVariables;

    ValueProvider(String alias, Map<String, Object> declarations) {
        prefix = "config.providers." + alias;
        source = sourceNamedBy(declarations.get(prefix + ".class"));
        allowedPaths = listOf(declarations, prefix + ".param.allowed.paths");
        Object pattern = declarations.get(prefix + ".param.allowlist.pattern");
        try {
            allowedVariables =
                    Pattern.compile(pattern == null ? ".*" : pattern.toString().strip());
        } catch (PatternSyntaxException e) {
            throw new ConfigException(prefix + ".param.allowlist.pattern", pattern, "expected a regular expression");
        }
    }

    static List<String> listOf(Map<String, Object> declarations, String key) {
        Object given = declarations.get(key);
        try {
            return given == null ? List.of() : Objects.requireNonNull(Type.LIST.parse(given));
        } catch (IllegalArgumentException e) {
            throw new ConfigException(key, given, "expected " + Type.LIST.allowed());
        }
    }

    private Source sourceNamedBy(@Nullable Object type) {
        if (type == null) {
            throw new ConfigException(
                    prefix
                            + ".class is not set: expected a class such as org.apache.kafka.common.config.provider.FileConfigProvider");
        }
        return switch (Values.nameOrSelf(type).toString().strip()) {
            case "org.apache.kafka.common.config.provider.FileConfigProvider" -> Source.FILE;
            case "org.apache.kafka.common.config.provider.DirectoryConfigProvider" -> Source.DIRECTORY;
            case "org.apache.kafka.common.config.provider.EnvVarConfigProvider" -> Source.ENVIRONMENT;
            default -> throw Plugins.needsAdapter(prefix + ".class", type);
        };
    }

    /** The reference is {@code PATH:KEY}, {@code PATH:FILE} or {@code NAME}. */
    String lookUp(String reference) {
        int colon = reference.lastIndexOf(':'); // the last, because a Windows path has one too
        String name = reference.substring(colon + 1);
        String path = reference.substring(0, Math.max(colon, 0));
        try {
            return switch (source) {
                case ENVIRONMENT -> variable(name);
                case FILE -> property(allowed(path), name);
                case DIRECTORY -> content(allowed(path), name);
            };
        } catch (InvalidPathException e) {
            throw new ConfigException("that is not a path: " + e.getReason(), e);
        }
    }

    private String variable(String name) {
        if (!allowedVariables.matcher(name).matches()) {
            throw new ConfigException(prefix + ".param.allowlist.pattern does not allow that variable");
        }
        String value = System.getenv(name);
        if (value == null) throw new ConfigException("the environment has no such variable");
        return value;
    }

    private static String property(Path file, String key) {
        String value = SettingsFile.load(file).getProperty(key);
        if (value == null) throw new ConfigException("the file has no such key");
        return value;
    }

    private static String content(Path directory, String name) {
        Path file = directory.resolve(name).normalize();
        if (!directory.equals(file.getParent())) {
            throw new ConfigException("expected the name of a file in that directory");
        }
        // The line break that an editor adds would end a quoted JAAS value early.
        return SettingsFile.readText(file).stripTrailing();
    }

    private Path allowed(String text) {
        if (text.isEmpty()) throw new ConfigException("expected a path, a colon and a name");
        Path path = absolute(text);
        if (!allowedPaths.isEmpty() && allowedPaths.stream().noneMatch(root -> path.startsWith(absolute(root)))) {
            throw new ConfigException(prefix + ".param.allowed.paths does not allow that path");
        }
        return path;
    }

    private static Path absolute(String path) {
        return Path.of(path).toAbsolutePath().normalize();
    }
}
