package io.sluice.producer;

import org.jspecify.annotations.Nullable;

/** A setting is missing, malformed or at odds with another. The message says which, and what is allowed. */
public class ConfigException extends SluiceException {
    private static final long serialVersionUID = 1L;

    public ConfigException(String message) {
        super(message);
    }

    public ConfigException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }

    /** Reports one setting's value, which must not be a secret. */
    public ConfigException(String name, @Nullable Object value) {
        super(invalid(name, value));
    }

    /** Reports one setting's value, which must not be a secret, and what to do about it. */
    public ConfigException(String name, @Nullable Object value, String cure) {
        super(invalid(name, value) + ": " + cure);
    }

    private static String invalid(String name, @Nullable Object value) {
        return "Invalid value \"" + value + "\" for " + name;
    }
}
