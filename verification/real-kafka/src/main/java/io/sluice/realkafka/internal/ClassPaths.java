package io.sluice.realkafka.internal;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;

/** Finds the class paths that the poms under {@code real-kafka/brokers} wrote. */
public final class ClassPaths {
    private ClassPaths() {}

    /** The folder or jar that holds this module's classes. */
    static Path ownClasses() {
        return Path.of(URI.create(ClassPaths.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toString()));
    }

    /** The root of the checkout. */
    public static Path projectRoot() {
        Path folder = ownClasses();
        while (!folder.endsWith("real-kafka")) {
            folder = Objects.requireNonNull(folder.getParent(), "real-kafka runs only from its own checkout");
        }
        return folder.resolve("../..").normalize();
    }

    static String of(String brokerModule) {
        Path file = projectRoot()
                .resolve("verification/real-kafka/brokers")
                .resolve(brokerModule)
                .resolve("target/classpath.txt");
        try {
            return Files.readString(file).strip();
        } catch (IOException e) {
            throw new UncheckedIOException(
                    "Cannot read %s; build from the root folder, with -Pold-brokers for an old release".formatted(file),
                    e);
        }
    }
}
