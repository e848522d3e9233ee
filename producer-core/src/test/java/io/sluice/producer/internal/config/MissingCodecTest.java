package io.sluice.producer.internal.config;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.compression.internal.Codec;
import java.lang.reflect.InvocationTargetException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.slf4j.Logger;

/** Loads Sluice as an application would that has left the codecs' libraries out. */
class MissingCodecTest {
    private static void parseWithoutLibraries(String pair) throws Throwable {
        URL[] classPath = Stream.of(Settings.class, Codec.class, Logger.class)
                .map(type -> type.getProtectionDomain().getCodeSource().getLocation())
                .toArray(URL[]::new);
        try (var loader = new URLClassLoader(classPath, ClassLoader.getPlatformClassLoader())) {
            loader.loadClass(Settings.class.getName())
                    .getMethod("parse", Map.class)
                    .invoke(null, Given.map(pair));
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }

    @ParameterizedTest
    @CsvSource({
        "compression.type,zstd,zstd-jni",
        "compression.type,snappy,snappy-java",
        "topic.logs.compression.type,lz4,lz4-java"
    })
    void theLibraryIsNamedAtConstruction(String key, String codec, String library) {
        assertThatThrownBy(() -> parseWithoutLibraries(key + "=" + codec))
                .hasMessageContainingAll(key, library)
                .extracting(failure -> failure.getClass().getSimpleName())
                .isEqualTo("ConfigException");
    }

    @Test
    void gzipNeedsNone() {
        org.junit.jupiter.api.Assertions.assertDoesNotThrow(() -> parseWithoutLibraries("compression.type=gzip"));
    }
}
