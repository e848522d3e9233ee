package io.sluice.producer.internal.config;

import org.jspecify.annotations.Nullable;

/**
 * One row of the table from which validation and the reference page both come.
 *
 * @param <T> the type of its parsed value
 */
public final class Setting<T> {
    enum Support {
        HONOURED,
        /** Checked and then ignored; the meaning says why that is harmless. */
        NO_EFFECT,
        /** Any value but the default fails construction; the meaning says what to do instead. */
        REFUSED
    }

    private final String name;
    private final Type<T> type;
    private final @Nullable T defaultValue;
    private final Support support;
    private final String meaning;

    Setting(String name, Type<T> type, @Nullable T defaultValue, Support support, String meaning) {
        this.name = name;
        this.type = type;
        this.defaultValue = defaultValue;
        this.support = support;
        this.meaning = meaning;
    }

    public String name() {
        return name;
    }

    Type<T> type() {
        return type;
    }

    @Nullable
    T defaultValue() {
        return defaultValue;
    }

    Support support() {
        return support;
    }

    String meaning() {
        return meaning;
    }

    @Override
    public String toString() {
        return name;
    }
}
