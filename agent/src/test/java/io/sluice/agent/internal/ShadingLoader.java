package io.sluice.agent.internal;

import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;

/** Presents jars as a shaded jar would hold them: under other packages, and under those alone. */
final class ShadingLoader extends URLClassLoader {
    private final Relocation shading;

    ShadingLoader(URL[] jars, Relocation shading) {
        super(jars, ClassLoader.getPlatformClassLoader());
        this.shading = shading;
    }

    /** A setting's value, as the shaded application would give it. */
    Object rename(Object value) {
        return value instanceof String name && name.startsWith("org.")
                ? shading.apply(name.replace('.', '/')).replace('/', '.')
                : value;
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        String path = name.replace('.', '/');
        String original = shading.undo(path);
        if (!shading.apply(original).equals(path)) throw new ClassNotFoundException(name + " has been moved");
        try (InputStream in = getResourceAsStream(original + ".class")) {
            if (in == null) throw new ClassNotFoundException(name);
            byte[] classFile = shading.apply(in.readAllBytes());
            return defineClass(name, classFile, 0, classFile.length);
        } catch (IOException e) {
            throw new ClassNotFoundException(name, e);
        }
    }

    /** A shaded slf4j finds its provider in a file that shading has renamed and rewritten too. */
    @Override
    public Enumeration<URL> findResources(String name) throws IOException {
        String service = (String) rename("org.slf4j.spi.SLF4JServiceProvider");
        if (!name.equals("META-INF/services/" + service)) return super.findResources(name);
        Path file = java.nio.file.Files.createTempFile("provider", ".txt");
        file.toFile().deleteOnExit();
        Files.writeString(file, (String) rename("org.slf4j.simple.SimpleServiceProvider"));
        return Collections.enumeration(List.of(file.toUri().toURL()));
    }
}
