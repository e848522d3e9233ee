package io.sluice.artifacts;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** A copy of the sources, installed into an empty repository, and the applications built against that. */
final class Installation {
    static final Path ROOT = Path.of(System.getProperty("sluice.root"));
    static final String VERSION = System.getProperty("sluice.version");

    /** Libraries and plug-ins are looked for in the developer's repository first, to spare the network. */
    private static final String SETTINGS = """
            <settings>
              <profiles>
                <profile>
                  <id>cache</id>
                  <repositories><repository>%1$s</repository></repositories>
                  <pluginRepositories><pluginRepository>%1$s</pluginRepository></pluginRepositories>
                </profile>
              </profiles>
              <activeProfiles><activeProfile>cache</activeProfile></activeProfiles>
            </settings>
            """;

    private final Path folder;

    Installation(Path folder) throws Exception {
        this.folder = folder;
        Path cache = Path.of(System.getProperty("sluice.maven.repository"));
        Files.writeString(
                folder.resolve("settings.xml"),
                SETTINGS.formatted("<id>cache</id><url>" + cache.toUri()
                        + "</url><releases><checksumPolicy>ignore</checksumPolicy></releases>"));
        copySources(ROOT, folder.resolve("with space"));
        maven(
                "with space",
                "install",
                "-Dmaven.test.skip",
                "-pl",
                ".,sluice-bom," + String.join(",", artifactsInBom()));
        copySources(Path.of(getClass().getResource("/applications").toURI()), folder.resolve("applications"));
        maven("applications", "compile", "-Dsluice.version=" + VERSION);
    }

    static List<String> artifactsInBom() throws IOException {
        return Pattern.compile("<dependency>\\s*<groupId>io.sluice</groupId>\\s*<artifactId>(.+)<")
                .matcher(Files.readString(ROOT.resolve("sluice-bom/pom.xml")))
                .results()
                .map(match -> match.group(1))
                .toList();
    }

    /** The folder of one artifact in the repository. */
    Path installed(String artifact) {
        return folder.resolve("repository/io/sluice").resolve(artifact).resolve(VERSION);
    }

    /** The agent or the command, as Maven fetched it by its coordinates. */
    Path fetched(String artifact) {
        return folder.resolve("applications/target/" + artifact + ".jar");
    }

    Path classesOf(String application) {
        return folder.resolve("applications").resolve(application).resolve("target/classes");
    }

    Path librariesOf(String application) {
        return classesOf(application).resolveSibling("lib");
    }

    /** Runs a program to its end, and returns all that it printed. */
    String run(int exitCode, Object... command) throws Exception {
        Path output = Files.createTempFile(folder, "output", ".txt");
        List<String> words = List.of(command).stream().map(Object::toString).toList();
        ProcessBuilder builder = new ProcessBuilder(words).redirectErrorStream(true);
        builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
        Process process = builder.redirectOutput(output.toFile()).start();
        try {
            int ended = process.waitFor();
            String printed = Files.readString(output);
            assertThat(ended)
                    .as("the exit code of %s, after:%n%s", words, printed)
                    .isEqualTo(exitCode);
            return printed;
        } finally {
            process.destroyForcibly();
        }
    }

    private void maven(String project, String... arguments) throws Exception {
        List<Object> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("sluice.maven.home"), "bin", "mvn"),
                "--batch-mode",
                "--quiet",
                "--global-settings",
                folder.resolve("settings.xml"),
                "-Dmaven.repo.local=" + folder.resolve("repository"),
                "--file",
                folder.resolve(project).resolve("pom.xml")));
        command.addAll(List.of(arguments));
        run(0, command.toArray());
    }

    private static void copySources(Path from, Path to) throws IOException {
        Files.walkFileTree(from, new SimpleFileVisitor<>() {
            @Override
            public FileVisitResult preVisitDirectory(Path directory, BasicFileAttributes attributes)
                    throws IOException {
                if (Set.of("target", ".git").contains(directory.getFileName().toString())) {
                    return FileVisitResult.SKIP_SUBTREE;
                }
                Files.createDirectories(to.resolve(from.relativize(directory)));
                return FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) throws IOException {
                Files.copy(file, to.resolve(from.relativize(file)));
                return FileVisitResult.CONTINUE;
            }
        });
    }
}
