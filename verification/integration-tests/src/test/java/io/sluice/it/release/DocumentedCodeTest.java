package io.sluice.it.release;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.StringWriter;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Compiles the Java in the README and the docs, and follows their links. */
class DocumentedCodeTest {
    private static final Pattern SNIPPET = Pattern.compile("```java\n(.*?)```", Pattern.DOTALL);
    private static final Pattern TYPE = Pattern.compile("^(?:public )?(?:final )?class (\\w+)", Pattern.MULTILINE);
    private static final Pattern LOCAL_LINK = Pattern.compile("]\\((?!https?:|#)([^)#]+)");

    /** What a snippet may leave unsaid. */
    private static final String IMPORTS = Stream.of(
                    "io.sluice.broker.*",
                    "io.sluice.broker.junit.*",
                    "io.sluice.producer.*",
                    "io.sluice.producer.interceptors.*",
                    "java.nio.file.*",
                    "java.time.*",
                    "java.util.*",
                    "java.util.concurrent.CompletableFuture",
                    "javax.net.ssl.SSLContext",
                    "org.junit.jupiter.api.*",
                    "org.junit.jupiter.api.extension.*",
                    "static org.junit.jupiter.api.Assertions.*")
            .map(name -> "import " + name + ";")
            .collect(Collectors.joining(" "));

    @Test
    void everySnippetCompiles(@TempDir Path classes) throws IOException {
        List<JavaFileObject> sources = new ArrayList<>();
        for (Path page : pages()) {
            for (Matcher snippet = SNIPPET.matcher(Files.readString(page)); snippet.find(); ) {
                String place = page.getFileName().toString().replaceAll("\\W", "_") + sources.size();
                sources.add(source(place, snippet.group(1)));
            }
        }
        StringWriter errors = new StringWriter();
        List<String> options =
                List.of("-proc:none", "-d", classes.toString(), "-cp", System.getProperty("java.class.path"));

        boolean compiled = ToolProvider.getSystemJavaCompiler()
                .getTask(errors, null, null, options, null, sources)
                .call();

        assertThat(sources).isNotEmpty();
        assertThat(compiled).as(errors.toString()).isTrue();
    }

    @Test
    void everyLinkLeadsToAFile() throws IOException {
        for (Path page : pages()) {
            for (Matcher link = LOCAL_LINK.matcher(Files.readString(page)); link.find(); ) {
                assertThat(page.resolveSibling(link.group(1)))
                        .as("a link in %s", page)
                        .exists();
            }
        }
    }

    private static List<Path> pages() throws IOException {
        try (Stream<Path> files = Stream.concat(Files.list(Project.ROOT), Files.list(Project.ROOT.resolve("docs")))) {
            return files.filter(file -> file.toString().endsWith(".md"))
                    .sorted()
                    .toList();
        }
    }

    /** A snippet is a whole class, or else the body of a method. */
    private static JavaFileObject source(String place, String snippet) {
        Matcher type = TYPE.matcher(snippet);
        boolean whole = type.find();
        String code = "package " + place + "; " + IMPORTS
                + (whole ? snippet : "class Snippet { void run() throws Exception { " + snippet + "} }");
        URI name = URI.create("string:///" + place + "/" + (whole ? type.group(1) : "Snippet") + ".java");
        return new SimpleJavaFileObject(name, JavaFileObject.Kind.SOURCE) {
            @Override
            public CharSequence getCharContent(boolean ignoreEncodingErrors) {
                return code;
            }
        };
    }
}
