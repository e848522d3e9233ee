package io.sluice.producer.internal.config;

/** Which release of Sluice this is, as brokers and metrics are told. A test of the agent compares it with the build's. */
public final class Release {
    public static final String VERSION = "0.3.0";

    private Release() {}
}
