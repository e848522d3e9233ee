package io.sluice.compression.internal;

/** A codec's library is missing or too old, or its native code does not load here. */
public final class CodecUnavailableException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    CodecUnavailableException(String codec, String library, Throwable cause) {
        super(
                "%s compression needs %s, which did not load (%s). Add that dependency; if it is there, check that another dependency does not bring an older release, and that its native code can be unpacked and run from java.io.tmpdir%s"
                        .formatted(codec, library, cause, adviceForModules()),
                cause);
    }

    private static String adviceForModules() {
        return CodecUnavailableException.class.getModule().isNamed()
                ? ". In a modular application, put the jar of lz4 or snappy on the class path, or start with"
                        + " --add-modules org.lz4.java or --add-modules org.xerial.snappy"
                : "";
    }
}
