package io.sluice.benchmarks.internal.load;

import io.sluice.realkafka.internal.ClassPaths;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The programs of the framework tests, which some rows time. */
public final class FrameworkApps {
    private FrameworkApps() {}

    /** Builds the program first, which fetches its framework the first time. */
    public static String classPathOf(String name) throws IOException {
        Path app = ClassPaths.projectRoot()
                .resolve("verification/framework-tests/apps")
                .resolve(name);
        Process build = new ProcessBuilder(
                        "mvn",
                        "--batch-mode",
                        "--quiet",
                        "--file",
                        app.resolve("pom.xml").toString(),
                        "compile")
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        if (build.onExit().join().exitValue() != 0) {
            throw new IOException("Cannot build " + app + "; run mvn compile there");
        }
        return app.resolve("target/classes")
                + File.pathSeparator
                + Files.readString(app.resolve("target/classpath.txt"));
    }
}
