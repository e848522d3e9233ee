package io.sluice.agent.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.StoredRecord;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The jar, and new JVMs whose class path has kafka-clients, slf4j and nothing else that Sluice needs. */
class LaunchTest extends AgentFixture {
    private static final int JAVA_8_CLASS_FILE = 52;

    @TempDir
    Path folder;

    @Test
    void theApplicationSeesNoneOfTheAgentsLibraries() throws IOException {
        try (ZipFile jar = new ZipFile(AGENT.toFile())) {
            assertThat(jar.stream().filter(entry -> !entry.isDirectory()).map(ZipEntry::getName))
                    .allMatch(
                            name -> name.matches(
                                    "io/sluice/agent/internal/.*|META-INF/(sluice/|maven/|licenses/|MANIFEST|LICENSE|NOTICE).*"))
                    .noneMatch(name -> name.startsWith("META-INF/") && name.endsWith(".class"));
        }
    }

    @Test
    void theAgentUsesNoneOfTheApplicationsLibraries() throws Exception {
        for (String library : List.of(
                "com/github/luben/zstd/Zstd",
                "net/jpountz/lz4/LZ4Factory",
                "org/xerial/snappy/Snappy",
                "org/objectweb/asm/ClassReader",
                "io/sluice/kafka/SluiceProducer")) {
            Path clash = folder.resolve(library + ".class");
            Files.createDirectories(clash.getParent());
            Files.writeString(clash, "a release that Sluice cannot link with");
        }

        String output = runShop(List.of(AGENT), "gzip", "lz4", "snappy", "zstd");

        assertThat(agentLines(output)).hasSize(4).containsOnly("INFO Switched till to Sluice");
        assertThat(broker.records("orders"))
                .extracting(StoredRecord::compression)
                .containsExactly("gzip", "lz4", "snappy", "zstd");
    }

    @Test
    void namingTheAgentTwiceIsHarmless() throws Exception {
        String output = runShop(List.of(AGENT, AGENT), "none");

        assertThat(output).contains("written by sluice").doesNotContain("Keeping");
        assertThat(agentLines(output)).hasSize(1);
    }

    @Test
    void anAgentThatLoadedApachesProducerFirstIsReported() throws Exception {
        Path eager = Launch.agentJar(folder, EagerAgent.class);

        String output = runShop(List.of(eager, AGENT), "none");

        assertThat(output).contains("name Sluice's agent before it", "written by 4.");
    }

    @Test
    void aDamagedJarDoesNotStopTheApplication() throws Exception {
        Path damaged = Files.copy(AGENT, folder.resolve("damaged.jar"));
        try (FileSystem jar = FileSystems.newFileSystem(damaged)) {
            Files.delete(jar.getPath("META-INF/sluice/io/sluice/kafka/SluiceProducer.bytecode"));
        }

        String output = runShop(List.of(damaged), "none");

        assertThat(output).contains("written by 4.");
        assertThat(agentLines(output)).singleElement().asString().contains("NoClassDefFoundError", "SluiceProducer");
    }

    @Test
    void aDamagedJarDoesStopAProducerThatAsksForASpool() throws Exception {
        Path damaged = Files.copy(AGENT, folder.resolve("damaged.jar"));
        try (FileSystem jar = FileSystems.newFileSystem(damaged)) {
            Files.delete(jar.getPath("io/sluice/agent/internal/isolated/ProducerSwitch.class"));
        }

        String output = new Launch(folder)
                .option("-javaagent:" + damaged)
                .expectingStatus(1)
                .run(
                        Shop.class,
                        broker.bootstrapServers(),
                        "none",
                        "spool.dir",
                        folder.resolve("spool").toString());

        assertThat(output).contains("spool.dir asks for a spool, but Sluice's agent failed");
        assertThat(broker.values("orders")).isEmpty();
    }

    @Test
    void anOlderJvmCanLoadTheEntryPoint() throws IOException {
        try (var classFile = Premain.class.getResourceAsStream("Premain.class")) {
            assertThat((int) classFile.readAllBytes()[7]).isEqualTo(JAVA_8_CLASS_FILE);
        }
    }

    private String runShop(List<Path> agents, String... codecs) throws Exception {
        Launch launch = new Launch(folder);
        agents.forEach(agent -> launch.option("-javaagent:" + agent));
        String output = launch.run(Shop.class, broker.bootstrapServers(), String.join(",", codecs));
        assertThat(broker.values("orders")).as(output).hasSize(codecs.length);
        return output;
    }

    /** Another vendor's agent, which reports through Kafka. */
    public static final class EagerAgent {
        public static void premain(String arguments) throws ClassNotFoundException {
            Class.forName("org.apache.kafka.clients.producer.KafkaProducer");
        }
    }
}
