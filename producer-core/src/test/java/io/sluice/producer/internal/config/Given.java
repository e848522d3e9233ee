package io.sluice.producer.internal.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.producer.ConfigException;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Settings written as {@code key=value}, on top of an address. */
final class Given {
    private Given() {}

    static Map<String, Object> map(String... pairs) {
        Map<String, Object> map = new HashMap<>(Map.of("bootstrap.servers", "localhost:9092"));
        for (String pair : pairs) map.put(pair.split("=", 2)[0], pair.split("=", 2)[1]);
        return map;
    }

    static Settings settings(String... pairs) {
        return Settings.parse(map(pairs));
    }

    static String refusal(String... pairs) {
        return org.junit.jupiter.api.Assertions.assertThrows(ConfigException.class, () -> settings(pairs))
                .getMessage();
    }

    /** The lines that parsing logs. */
    static List<String> log(String... pairs) {
        PrintStream original = System.err;
        var captured = new ByteArrayOutputStream();
        System.setErr(new PrintStream(captured, true, UTF_8));
        try {
            settings(pairs);
        } finally {
            System.setErr(original);
        }
        return captured.toString(UTF_8)
                .lines()
                .filter(line -> line.contains(Settings.class.getName()))
                .toList();
    }
}
