package io.sluice.agent.internal;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.MalformedURLException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URL;
import java.security.ProtectionDomain;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.jspecify.annotations.Nullable;

/**
 * Loads the adapter, the core and their libraries from the agent's jar, in a child of the loader that holds
 * kafka-clients. It looks in the jar before it asks its parent, so the application may have other releases of the codecs.
 * kafka-clients and slf4j are not in the jar, and so are the application's.
 */
final class IsolatedLoader extends ClassLoader {
    static final String ISOLATED_PACKAGE = "io.sluice.agent.internal.isolated.";

    /** Under this folder, and with this ending, neither the system loader nor a class-path scanner sees a class. */
    private static final String FOLDER = "META-INF/sluice/";

    private static final String CLASS_ENDING = ".bytecode";

    /** The classes, with their inner classes, that look for a codec's native library. */
    private static final List<String> NATIVE_LOADERS =
            List.of("com.github.luben.zstd.util.Native", "net.jpountz.util.Native", "org.xerial.snappy.SnappyLoader");

    private static final ProtectionDomain DOMAIN = IsolatedLoader.class.getProtectionDomain();
    private static final ZipFile JAR = openJar();

    static {
        registerAsParallelCapable();
    }

    private final Relocation relocation;

    IsolatedLoader(@Nullable ClassLoader kafkaClients, Relocation relocation) {
        super("sluice-agent", kafkaClients);
        this.relocation = relocation;
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (name.equals(Ruling.class.getName())) return Ruling.class; // the parent need not see the agent's classes
        String path = name.replace('.', '/');
        ZipEntry entry =
                JAR.getEntry(name.startsWith(ISOLATED_PACKAGE) ? path + ".class" : FOLDER + path + CLASS_ENDING);
        if (entry == null) return super.loadClass(name, resolve);
        synchronized (getClassLoadingLock(name)) {
            Class<?> loaded = findLoadedClass(name);
            return loaded != null ? loaded : define(name, entry);
        }
    }

    /** The codecs find their native libraries this way, and must not find the application's other versions. */
    @Override
    public @Nullable URL getResource(String name) {
        if (JAR.getEntry(FOLDER + name) == null) return super.getResource(name);
        try {
            return URI.create("jar:" + new File(JAR.getName()).toURI() + "!/" + FOLDER + name)
                    .toURL();
        } catch (MalformedURLException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Class<?> define(String name, ZipEntry entry) throws ClassNotFoundException {
        try (InputStream in = JAR.getInputStream(entry)) {
            byte[] classFile = in.readNBytes((int) entry.getSize());
            if (name.startsWith("io.sluice.")) {
                if (!name.startsWith(ISOLATED_PACKAGE)) classFile = CallRedirect.LOGGERS.apply(classFile);
                classFile = relocation.apply(classFile);
            } else if (NATIVE_LOADERS.stream().anyMatch(name::startsWith)) {
                classFile = CallRedirect.NATIVE_LIBRARIES.apply(classFile);
            }
            return defineClass(name, classFile, 0, classFile.length, DOMAIN);
        } catch (IOException e) {
            throw new ClassNotFoundException(name, e);
        }
    }

    private static ZipFile openJar() {
        try {
            return new ZipFile(new File(DOMAIN.getCodeSource().getLocation().toURI()));
        } catch (IOException | URISyntaxException e) {
            throw new IllegalStateException("the agent cannot read its own jar", e);
        }
    }
}
