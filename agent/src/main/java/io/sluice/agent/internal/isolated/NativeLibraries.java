package io.sluice.agent.internal.isolated;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Stands in for {@link System} in the agent's copies of the codecs, so that they load only the native libraries that
 * they unpack from the agent's jar. A JVM lets one class loader load a given file. If our copy took the file that the
 * application has installed, the application's own codec would die of {@link UnsatisfiedLinkError}; and that file was
 * built for the application's release of the codec, not ours. The properties that say where to unpack still apply.
 */
public final class NativeLibraries {
    private static final Set<String> NAME_AN_INSTALLED_LIBRARY = Set.of(
            "ZstdNativePath",
            "org.xerial.snappy.lib.path",
            "org.xerial.snappy.lib.name",
            "org.xerial.snappy.use.systemlib",
            "org.xerial.snappy.disable.bundled.libs");

    private NativeLibraries() {}

    public static @Nullable String getProperty(String name) {
        return getProperty(name, null);
    }

    public static @Nullable String getProperty(String name, @Nullable String fallback) {
        return NAME_AN_INSTALLED_LIBRARY.contains(name) ? fallback : System.getProperty(name, fallback);
    }

    /** zstd and lz4 try {@code java.library.path} first, and unpack their own library when that fails. */
    @SuppressWarnings("DoNotCallSuggester") // the codecs' rewritten code calls it
    public static void loadLibrary(String name) {
        throw new UnsatisfiedLinkError("Sluice's agent leaves " + name + " on java.library.path to the application");
    }
}
