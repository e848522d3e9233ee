package io.sluice.it.release;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.nio.file.Path;
import java.util.List;

/** The checkout and the classes that it ships. */
final class Project {
    /** Maven runs a module's tests in the module's folder. */
    static final Path ROOT = Path.of("../..").toAbsolutePath().normalize();

    static final List<String> SUPPORTED_PACKAGES = List.of(
            "io.sluice.producer",
            "io.sluice.producer.interceptors",
            "io.sluice.broker",
            "io.sluice.broker.junit",
            "io.sluice.kafka");

    static final List<String> LIBRARIES = List.of(
            "producer-compression",
            "protocol",
            "producer-idempotence",
            "producer-spool",
            "producer-core",
            "mini-broker",
            "kafka-adapter");

    static final JavaClasses CLASSES = new ClassFileImporter()
            .importPaths(LIBRARIES.stream().map(Project::classesOf).toList());

    private Project() {}

    static Path classesOf(String module) {
        return ROOT.resolve(module).resolve("target/classes");
    }
}
