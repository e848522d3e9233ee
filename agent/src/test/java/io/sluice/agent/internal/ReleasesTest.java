package io.sluice.agent.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.slf4j.Logger;
import org.slf4j.simple.SimpleLogger;

/** Releases of kafka-clients side by side, each in a class loader that cannot see the agent, as plug-ins have them. */
class ReleasesTest extends AgentFixture {
    private static final Path RELEASES = AGENT.resolveSibling("kafka-clients");
    private static final Path LATEST = locationOf(KafkaProducer.class);

    private WeakReference<ClassLoader> shopsLoader;
    private Relocation shading;

    /** The oldest and the latest; in the profile {@code frameworks}, one of every minor version. */
    static List<Path> supportedReleases() throws IOException {
        try (Stream<Path> jars = Files.list(RELEASES.resolve("supported"))) {
            return Stream.concat(jars.sorted(), Stream.of(LATEST)).toList();
        }
    }

    @ParameterizedTest
    @MethodSource("supportedReleases")
    void aReleaseIsSwitchedWhileTheLatestIsInUse(Path release) throws Exception {
        try (var latest = new KafkaProducer<String, String>(settings("client.id", "latest"))) {
            assertThat(runShop(release)).isEqualTo("sluice");
            assertThat(Shop.writerOf(latest)).isEqualTo("sluice");
        }

        assertThat(agentLines()).containsExactly("INFO Switched latest to Sluice", "INFO Switched till to Sluice");
    }

    /** Twice, because the JDK's own caches hold on to the last record class that was compared. */
    @Test
    @Timeout(60)
    void aRedeployedApplicationLeavesNoOldCopyBehind() throws Exception {
        assertThat(runShop(LATEST)).isEqualTo("sluice");
        WeakReference<ClassLoader> first = shopsLoader;
        broker.deleteTopic("orders");
        broker.createTopic("orders", 1);

        assertThat(runShop(LATEST)).isEqualTo("sluice");

        while (!first.refersTo(null)) {
            System.gc();
            Thread.sleep(50);
        }
    }

    @Test
    void anOlderReleaseKeepsApachesProducer() throws Exception {
        assertThat(runShop(RELEASES.resolve("kafka-clients-3.3.2.jar"))).isEqualTo("3.3.2");

        assertThat(agentLines())
                .containsExactly("WARN Keeping Apache's producer for till: "
                        + "Sluice supports kafka-clients 3.4 to 4.4, and this is 3.3.2");
    }

    @Test
    void soDoesAVendorsBuildWithAMethodOfItsOwn(@TempDir Path patch) throws Exception {
        ClassWriter changed = new ClassWriter(0);
        new ClassReader(KafkaProducer.class.getName()).accept(changed, 0);
        changed.visitMethod(Opcodes.ACC_PUBLIC | Opcodes.ACC_NATIVE, "sendToStream", "()V", null, null);
        Path file = patch.resolve(KafkaProducer.class.getName().replace('.', '/') + ".class");
        Files.createDirectories(file.getParent());
        Files.write(file, changed.toByteArray());

        assertThat(runShop(patch, LATEST)).startsWith("4.");

        assertThat(agentLines()).singleElement().asString().endsWith("Sluice does not know: sendToStream");
    }

    @ParameterizedTest
    @CsvSource({
        "shaded/org/apache/kafka/clients/;shaded/org/apache/kafka/common/;org/slf4j/",
        "com/shop/client/;com/shop/shared/;com/shop/logging/"
    })
    void aShadedCopyIsSwitched(String packages) throws Exception {
        shading = Relocation.decode(packages);

        assertThat(runShop(LATEST)).isEqualTo("sluice");

        assertThat(log()).contains("sluice.Agent - Switched till to Sluice").doesNotContain("WARN");
    }

    @Test
    void aShadedCopyOfAnOlderReleaseIsNot() throws Exception {
        shading = Relocation.decode("shaded/clients/;shaded/common/;org/slf4j/");

        assertThat(runShop(RELEASES.resolve("kafka-clients-3.3.2.jar"))).isEqualTo("3.3.2");

        assertThat(log()).contains("and this is a shaded copy of an older one");
    }

    @ParameterizedTest
    @CsvSource({
        "2.8.2, false",
        "3.3.2, false",
        "3.4.0, true",
        "3.9.1.redhat-00004, true",
        "4.4.1-SNAPSHOT, true",
        "4.5.0, false",
        "4.10.0, false",
        "5.0.0, false",
        "7.3.0-ccs, false",
        "7.9.0-ccs, true",
        "unknown, false"
    })
    void versionsAreReadAsVendorsWriteThem(String version, boolean supported) {
        assertThat(ClientsVersion.isSupported(version)).isEqualTo(supported);
    }

    /** Checks what the shop wrote, and returns who wrote it. */
    private String runShop(Path... kafkaClients) throws Exception {
        List<URL> classPath = new ArrayList<>();
        for (Path entry : kafkaClients) classPath.add(entry.toUri().toURL());
        for (Class<?> type : List.of(Shop.class, Logger.class, SimpleLogger.class)) {
            classPath.add(locationOf(type).toUri().toURL());
        }
        Thread thread = Thread.currentThread();
        ClassLoader original = thread.getContextClassLoader();
        URL[] urls = classPath.toArray(URL[]::new);
        try (var loader = shading == null
                ? new URLClassLoader(urls, ClassLoader.getPlatformClassLoader())
                : new ShadingLoader(urls, shading)) {
            thread.setContextClassLoader(loader);
            shopsLoader = new WeakReference<>(loader);
            @SuppressWarnings("unchecked") // it is a Shop, of another loader
            var shop = (BiFunction<Map<String, Object>, String, String>)
                    loader.loadClass(Shop.class.getName()).getConstructor().newInstance();

            Map<String, Object> settings = settings("transactional.id", "till");
            if (loader instanceof ShadingLoader shaded) settings.replaceAll((name, value) -> shaded.rename(value));

            String writer = shop.apply(settings, "paid");

            assertThat(broker.values("orders")).containsExactly("cancelled", "paid");
            assertThat(broker.committedValues("orders")).containsExactly("paid");
            assertThat(broker.committedOffset("paid", "orders", 0)).hasValue(7);
            return writer;
        } finally {
            thread.setContextClassLoader(original);
        }
    }
}
