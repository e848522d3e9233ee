package io.sluice.agent.internal;

import static org.assertj.core.api.Assertions.assertThat;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.util.ZstdVersion;
import io.sluice.broker.StoredRecord;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import net.jpountz.lz4.LZ4Factory;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.xerial.snappy.OSInfo;
import org.xerial.snappy.Snappy;

/** An application that has installed its codecs' native libraries. A JVM lets only one class loader load each file. */
@EnabledOnOs(OS.LINUX)
class NativeCodecsTest extends AgentFixture {
    private static final String ZSTD = "zstd-jni-" + ZstdVersion.VERSION;
    private static final String CODECS = "lz4,snappy,zstd";

    @TempDir
    Path folder;

    @BeforeEach
    void installLibraries() throws IOException {
        String architecture = System.getProperty("os.arch");
        install("/linux/" + architecture, ZSTD);
        install("/net/jpountz/util/linux/" + architecture, "lz4-java");
        install("/org/xerial/snappy/native/" + OSInfo.getNativeLibFolderPathForCurrentOS(), "snappyjava");
    }

    @Test
    void librariesThatPropertiesNameAreLeftToTheApplication() throws Exception {
        String output = withNamedLibraries().run(SluiceThenApache.class, broker.bootstrapServers());

        assertBothClientsCompressed(output);
    }

    @Test
    void soAreThoseOnTheLibraryPath() throws Exception {
        String output = launch().option("-Djava.library.path=" + folder)
                .option("-Dorg.xerial.snappy.use.systemlib=true")
                .run(SluiceThenApache.class, broker.bootstrapServers(), ZSTD, "lz4-java", "snappyjava");

        assertBothClientsCompressed(output);
    }

    /** The usual reason to install them is that nothing can be unpacked and run. */
    @Test
    void whereTheAgentCannotUnpackItsOwnTheProducerStaysApaches() throws Exception {
        String output = withNamedLibraries()
                .option("-Djava.io.tmpdir=" + Files.createFile(folder.resolve("no-folder")))
                .run(Shop.class, broker.bootstrapServers(), CODECS);

        assertThat(broker.records("orders"))
                .extracting(StoredRecord::compression)
                .containsExactly(CODECS.split(","));
        assertThat(agentLines(output))
                .satisfiesExactly(
                        lz4 -> assertThat(lz4).startsWith("INFO Switched"), // it has a version in Java
                        snappy -> assertThat(snappy).startsWith("WARN Keeping").contains("snappy"),
                        zstd -> assertThat(zstd).startsWith("WARN Keeping").contains("zstd"));
    }

    private void assertBothClientsCompressed(String output) {
        assertThat(output.lines().filter("written by sluice"::equals)).hasSize(3);
        assertThat(broker.records("orders"))
                .extracting(StoredRecord::compression)
                .containsExactly((CODECS + "," + CODECS).split(","));
    }

    private Launch withNamedLibraries() {
        return launch().option("-DZstdNativePath=" + folder.resolve(System.mapLibraryName(ZSTD)))
                .option("-Dorg.xerial.snappy.lib.path=" + folder);
    }

    private Launch launch() {
        return new Launch(folder).option("-javaagent:" + AGENT).withJarsOf(Zstd.class, Snappy.class, LZ4Factory.class);
    }

    private void install(String resourceFolder, String library) throws IOException {
        String file = System.mapLibraryName(library);
        try (InputStream in = getClass().getResourceAsStream(resourceFolder + "/" + file)) {
            Files.copy(in, folder.resolve(file));
        }
    }

    /** Takes the cluster's address, and then libraries that must still be free to load once Sluice has used its codecs. */
    public static final class SluiceThenApache {
        public static void main(String[] args) throws Exception {
            Shop.main(new String[] {args[0], CODECS});
            for (String library : List.of(args).subList(1, args.length)) System.loadLibrary(library);
            Shop.main(new String[] {args[0], CODECS, "sluice.enabled", "false"});
        }
    }
}
