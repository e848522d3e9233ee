package io.sluice.compression.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdOutputStreamNoFinalizer;
import java.lang.module.Configuration;
import java.lang.module.ModuleFinder;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import net.jpountz.lz4.LZ4Factory;
import net.jpountz.util.Native;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.xerial.snappy.Snappy;

class CodecLibrariesTest {
    @ParameterizedTest
    @CsvSource({"SNAPPY, org.xerial.snappy:snappy-java", "LZ4, at.yawk.lz4:lz4-java", "ZSTD, com.github.luben:zstd-jni"
    })
    void aMissingLibraryIsNamedAndTheJdksCodecsStillWork(Codec codec, String coordinates) throws Exception {
        URL[] classPath = {locationOf(Codec.class).toUri().toURL()};
        try (URLClassLoader withoutLibraries = new URLClassLoader(classPath, ClassLoader.getPlatformClassLoader())) {
            checkAvailable(withoutLibraries, Codec.NONE);
            checkAvailable(withoutLibraries, Codec.GZIP);
            assertThatThrownBy(() -> checkAvailable(withoutLibraries, codec))
                    .cause()
                    .hasMessageStartingWith(codec.configName() + " compression needs " + coordinates);
        }
    }

    /** Old releases of kafka-clients bring a zstd-jni that loads, but lacks the stream that we use. */
    @Test
    void aLibraryThatIsTooOldIsNamedWithTheOldestThatWorks() throws Exception {
        URL[] classPath = {
            locationOf(Codec.class).toUri().toURL(),
            locationOf(Zstd.class).toUri().toURL()
        };
        try (URLClassLoader old = new URLClassLoader(classPath, ClassLoader.getPlatformClassLoader()) {
            @Override
            protected Class<?> findClass(String name) throws ClassNotFoundException {
                if (name.equals(ZstdOutputStreamNoFinalizer.class.getName())) throw new ClassNotFoundException(name);
                return super.findClass(name);
            }
        }) {
            assertThatThrownBy(() -> checkAvailable(old, Codec.ZSTD))
                    .cause()
                    .hasMessageContainingAll("zstd-jni 1.5.2-1 or later", "an older release");
        }
    }

    @Test
    void lz4IsNativeInAnyClassLoader() throws Exception {
        LZ4Factory.fastestInstance();
        assumeTrue(Native.isLoaded(), "lz4-java has native code for this machine");
        URL[] classPath = {
            locationOf(Codec.class).toUri().toURL(),
            locationOf(LZ4Factory.class).toUri().toURL()
        };
        try (URLClassLoader own = new URLClassLoader(classPath, ClassLoader.getPlatformClassLoader())) {
            checkAvailable(own, Codec.LZ4);

            assertThat(own.loadClass(Native.class.getName())
                            .getMethod("isLoaded")
                            .invoke(null))
                    .isEqualTo(true);
        }
    }

    @Test
    void onTheModulePathEveryCodecWorksOnceTheAutomaticModulesAreAdded() throws Exception {
        ClassLoader loader = modulePathWith("org.lz4.java", "org.xerial.snappy");

        assertThat(Codec.values()).allSatisfy(codec -> checkAvailable(loader, codec));
    }

    /** Requiring those two would keep jlink from linking any application. */
    @Test
    void onTheModulePathLz4AndSnappyNameTheModuleThatTheyLack() throws Exception {
        ClassLoader loader = modulePathWith();

        checkAvailable(loader, Codec.GZIP);
        checkAvailable(loader, Codec.ZSTD);
        assertThatThrownBy(() -> checkAvailable(loader, Codec.LZ4))
                .hasStackTraceContaining("--add-modules org.lz4.java");
        assertThatThrownBy(() -> checkAvailable(loader, Codec.SNAPPY))
                .hasStackTraceContaining("--add-modules org.xerial.snappy");
    }

    private ClassLoader modulePathWith(String... addedModules) throws URISyntaxException {
        String name = "io.sluice.compression";
        Set<String> roots = new HashSet<>(List.of(addedModules));
        roots.add(name);
        ModuleFinder modulePath = ModuleFinder.of(
                locationOf(Codec.class),
                locationOf(Zstd.class),
                locationOf(LZ4Factory.class),
                locationOf(Snappy.class));
        Configuration graph = ModuleLayer.boot().configuration().resolve(modulePath, ModuleFinder.of(), roots);
        ModuleLayer.Controller controller = ModuleLayer.defineModulesWithOneLoader(
                graph, List.of(ModuleLayer.boot()), ClassLoader.getPlatformClassLoader());
        Module module = controller.layer().findModule(name).orElseThrow();
        controller.addExports(module, Codec.class.getPackageName(), getClass().getModule());
        return module.getClassLoader();
    }

    private static void checkAvailable(ClassLoader loader, Codec codec) throws ReflectiveOperationException {
        Class<?> type = loader.loadClass(Codec.class.getName());
        type.getMethod("checkAvailable").invoke(type.getField(codec.name()).get(null));
    }

    private static Path locationOf(Class<?> type) throws URISyntaxException {
        return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI());
    }
}
