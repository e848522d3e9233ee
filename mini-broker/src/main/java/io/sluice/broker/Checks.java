package io.sluice.broker;

import java.time.Duration;

/** Refuses arguments that make no sense, by name. */
final class Checks {
    private Checks() {}

    static Duration notNegative(String name, Duration value) {
        if (value.isNegative()) throw new IllegalArgumentException(name + " is " + value + ", but cannot be negative");
        return value;
    }

    static int within(String name, int value, int min, int max) {
        if (value < min || value > max) {
            throw new IllegalArgumentException(name + " is " + value + ", but must be from " + min + " to " + max);
        }
        return value;
    }
}
