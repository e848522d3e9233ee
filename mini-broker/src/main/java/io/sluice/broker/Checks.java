package io.sluice.broker;

import static java.util.Objects.requireNonNull;

import java.time.Duration;

/** Refuses arguments that make no sense, by name. */
final class Checks {
    private Checks() {}

    static Duration notNegative(String name, Duration value) {
        requireNonNull(value, name);
        if (value.isNegative()) throw new IllegalArgumentException(name + " is " + value + ", but cannot be negative");
        return value;
    }

    static int within(String name, int value, int min, int max) {
        if (value < min || value > max) {
            throw new IllegalArgumentException(name + " is " + value + ", but must be from " + min + " to " + max);
        }
        return value;
    }

    /** A host name or address, without the brackets that an IPv6 address has in a URL. */
    static String host(String name, String value) {
        String host = requireNonNull(value, name).strip().replaceFirst("^\\[(.*)]$", "$1");
        boolean hasPort =
                host.contains("]") || host.chars().filter(c -> c == ':').count() == 1;
        if (host.isEmpty() || hasPort) {
            throw new IllegalArgumentException(
                    name + " is '" + value + "', but must be a name or an address, with no port");
        }
        return host;
    }

    static void setting(String key, String value) {
        requireNonNull(key, "A setting's name");
        requireNonNull(value, () -> "The value of " + key);
    }
}
