package io.sluice.artifacts;

import static java.io.File.pathSeparator;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.MiniBroker;
import io.sluice.broker.StoredRecord;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class InstalledArtifactsTest {
    private static final Path JAVA = Path.of(System.getProperty("java.home"), "bin", "java");

    /** The library of each package in a bundle. A new library fails the test until its notices have been looked at. */
    private static final Map<String, String> LIBRARIES_BY_PACKAGE = Map.ofEntries(
            Map.entry("com/fasterxml/jackson/core/", "jackson-core"),
            Map.entry("com/github/benmanes/caffeine/", "caffeine"),
            Map.entry("com/github/luben/zstd/", "zstd-jni"),
            Map.entry("com/grack/nanojson/", "nanojson"),
            Map.entry("io/sluice/agent/internal/asm/", "asm"),
            Map.entry("net/jpountz/", "lz4-java"),
            Map.entry("org/HdrHistogram/", "HdrHistogram"),
            Map.entry("org/apache/commons/codec/", "commons-codec"),
            Map.entry("org/apache/commons/compress/", "commons-compress"),
            Map.entry("org/apache/commons/io/", "commons-io"),
            Map.entry("org/apache/commons/lang3/", "commons-lang3"),
            Map.entry("org/slf4j/", "slf4j-api"),
            Map.entry("org/xerial/snappy/", "snappy-java"),
            Map.entry("picocli/", "picocli"));

    /** These are under the Apache License, and have neither a notice nor native code. */
    private static final List<String> WITHOUT_OWN_TEXT = List.of("nanojson", "picocli");

    private static Installation installation;

    private final MiniBroker broker = MiniBroker.start();

    @TempDir
    Path folder;

    @BeforeAll
    static void install(@TempDir Path folder) throws Exception {
        installation = new Installation(folder);
    }

    @BeforeEach
    void createTopic() {
        broker.createTopic("orders", 1);
    }

    @AfterEach
    void stopBroker() {
        broker.close();
    }

    @Test
    void theBomHasEveryModuleThatShips() throws IOException {
        List<String> atTheRoot = Pattern.compile("<module>([^/]+)</module>")
                .matcher(Files.readString(Installation.ROOT.resolve("pom.xml")))
                .results()
                .map(match -> match.group(1))
                .filter(module -> !List.of("sluice-bom", "examples", "jmh").contains(module))
                .toList();

        assertThat(Installation.artifactsInBom()).containsExactlyInAnyOrderElementsOf(atTheRoot);
    }

    @Test
    void everyJarCarriesOurLicence() throws IOException {
        String licence = Files.readString(Installation.ROOT.resolve("LICENSE"));
        for (String artifact : Installation.artifactsInBom()) {
            try (Stream<Path> files = Files.list(installation.installed(artifact))) {
                assertThat(files.filter(file -> file.toString().endsWith(".jar")))
                        .as("the jars of %s", artifact)
                        .hasSizeGreaterThanOrEqualTo(2)
                        .allSatisfy(jar ->
                                assertThat(textOf(jar, "META-INF/LICENSE")).isEqualTo(licence));
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"agent", "cli"})
    void aBundleCarriesTheNoticesOfAllThatItHolds(String bundle) throws IOException {
        Path jar = installation.fetched(bundle);
        List<String> entries;
        try (ZipFile zip = new ZipFile(jar.toFile())) {
            entries = zip.stream().map(ZipEntry::getName).toList();
        }
        String notice = textOf(jar, "META-INF/NOTICE");

        assertThat(entries.stream()
                        .filter(entry -> entry.endsWith(".class") || entry.endsWith(".bytecode"))
                        .map(InstalledArtifactsTest::libraryOf)
                        .filter(library -> !library.equals("sluice"))
                        .distinct())
                .contains("zstd-jni", "lz4-java", "snappy-java")
                .allSatisfy(library -> {
                    assertThat(notice).contains(":" + library + ":");
                    String licences = "META-INF/licenses/" + library + "/.*LICENSE.*";
                    assertThat(WITHOUT_OWN_TEXT.contains(library)
                                    || entries.stream().anyMatch(entry -> entry.matches(licences)))
                            .as("whether %s has a licence", library)
                            .isTrue();
                });
    }

    @Test
    void theCommandRuns() throws Exception {
        Path command = installation.fetched("cli");
        Path input = Files.writeString(folder.resolve("orders.txt"), "paid\n");

        assertThat(java("-jar", command, "--version")).isEqualToIgnoringNewLines("sluice " + Installation.VERSION);
        java("-jar", command, "produce", "-b", broker.bootstrapServers(), "-t", "orders", "-z", "zstd", input);

        assertThat(broker.values("orders")).containsExactly("paid");
    }

    @Test
    void theAgentSwitchesApachesProducer() throws Exception {
        String agent = "-javaagent:" + installation.fetched("agent");

        assertThat(java(agent, "-cp", classPathOf("apache"), "shop.Main", broker.bootstrapServers()))
                .contains("Switched till to Sluice");
        assertThat(broker.values("orders")).containsExactly("paid");
    }

    @Test
    void theAdapterSendsToTheMiniBroker() throws Exception {
        assertThat(java("-cp", classPathOf("adapter"), "shop.Main")).contains("stored [paid]");
    }

    @Test
    void theStarterSwitchesSpringBoot() throws Exception {
        String address = "--spring.kafka.bootstrap-servers=" + broker.bootstrapServers();

        assertThat(java("-cp", classPathOf("boot"), "shop.Main", address)).contains("thread sluice-");
        assertThat(broker.values("orders")).containsExactly("paid");
    }

    @Test
    void aModularApplicationRunsOnTheModulePath() throws Exception {
        String address = broker.bootstrapServers();
        String codecs = "--add-modules=org.lz4.java,org.xerial.snappy";

        java("-p", modulePath(), codecs, "-m", "shop/shop.Main", address, "zstd", "lz4", "snappy");

        assertThat(storedCodecs()).containsExactly("zstd", "lz4", "snappy");
        assertThat(installation.run(1, JAVA, "-p", modulePath(), "-m", "shop/shop.Main", address, "lz4"))
                .contains("ConfigException", "--add-modules org.lz4.java");
    }

    @Test
    void aModularApplicationLinks() throws Exception {
        Path image = folder.resolve("image");
        Path java = image.resolve("bin/java");
        Path libraries = installation.librariesOf("modular");
        String codecs = libraries.resolve("lz4-java.jar") + pathSeparator + libraries.resolve("snappy-java.jar");
        String address = broker.bootstrapServers();

        installation.run(0, JAVA.resolveSibling("jlink"), "-p", modulePath(), "--add-modules=shop", "--output", image);
        installation.run(0, java, "-m", "shop/shop.Main", address, "none", "gzip", "zstd");
        installation.run(0, java, "-cp", codecs, "-m", "shop/shop.Main", address, "lz4", "snappy");

        assertThat(storedCodecs()).containsExactly("none", "gzip", "zstd", "lz4", "snappy");
    }

    private List<String> storedCodecs() {
        return broker.records("orders").stream().map(StoredRecord::compression).toList();
    }

    private static String java(Object... arguments) throws Exception {
        return installation.run(
                0, Stream.concat(Stream.of(JAVA), Stream.of(arguments)).toArray());
    }

    private static String classPathOf(String application) {
        return installation.classesOf(application) + pathSeparator + installation.librariesOf(application) + "/*";
    }

    private static String modulePath() {
        return installation.classesOf("modular") + pathSeparator + installation.librariesOf("modular");
    }

    private static String libraryOf(String entry) {
        String name = entry.replaceFirst("^META-INF/sluice/", "");
        return LIBRARIES_BY_PACKAGE.entrySet().stream()
                .filter(library -> name.startsWith(library.getKey()))
                .map(Map.Entry::getValue)
                .findFirst()
                .orElse(
                        name.startsWith("io/sluice/")
                                ? "sluice"
                                : "the unknown library of " + name.replaceFirst("[^/]*$", ""));
    }

    private static String textOf(Path jar, String entry) throws IOException {
        try (ZipFile zip = new ZipFile(jar.toFile())) {
            assertThat(zip.getEntry(entry)).as("%s in %s", entry, jar).isNotNull();
            return new String(zip.getInputStream(zip.getEntry(entry)).readAllBytes(), UTF_8);
        }
    }
}
