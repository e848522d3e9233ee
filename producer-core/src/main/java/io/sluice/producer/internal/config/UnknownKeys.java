package io.sluice.producer.internal.config;

import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;

/** Says what became of a key that is not a setting. All such keys still reach the plug-ins. */
final class UnknownKeys {
    /** Keys that share a file with a producer's, but are meant for consumers, admin tools, registries or frameworks. */
    private static final Pattern FOR_OTHERS = Pattern.compile(
            "(auto|avro|basic\\.auth|bearer\\.auth|config\\.providers|fetch|group|internal|json|latest|max\\.poll|"
                    + "normalize|opentelemetry|protobuf|schema|share|sluice|specific|spring|use|(key|value)\\.(subject|deserializer))\\..*"
                    + "|bootstrap\\.controllers|check\\.crcs|default\\.api\\.timeout\\.ms|enable\\.auto\\.commit|enable\\.partition\\.eof|exclude\\.internal\\.topics|"
                    + "heartbeat\\.interval\\.ms|isolation\\.level|listeners|(key|value)\\.deserializer|max\\.partition\\.fetch\\.bytes|"
                    + "partition\\.assignment\\.strategy|session\\.timeout\\.ms");
    /** A line that broke off a password or a PEM key is read as a key too, and must not be logged. */
    private static final Pattern SAFE_TO_SHOW = Pattern.compile("[a-z]++\\.[\\w.-]{1,300}");

    private UnknownKeys() {}

    /** A likely slip gets a warning of its own. The rest share a line, as Connect hands each producer a score of them. */
    static void report(List<String> keys, Logger log) {
        Set<String> forPlugins = new TreeSet<>();
        boolean anyHidden = false;
        for (String key : keys) {
            if (FOR_OTHERS.matcher(key).matches()) continue;
            String nearest = nearest(key);
            if (nearest != null) {
                log.warn(
                        "{} is not a setting and has no effect on the producer. Did you mean {}?",
                        Printable.of(key),
                        nearest);
            } else if (SAFE_TO_SHOW.matcher(key).matches()) {
                forPlugins.add(key);
            } else {
                anyHidden = true;
            }
        }
        if (!forPlugins.isEmpty()) {
            log.info("Only plug-ins will see these keys, which are not settings: {}", forPlugins);
        }
        if (anyHidden) {
            log.info(
                    "A key that does not look like a setting's name is left to the plug-ins. If it comes from a file, check for a missing \\ at the end of a continued line");
        }
    }

    /** The real name that the key is most likely a slip for, or null if it resembles none. */
    static @Nullable String nearest(String key) {
        if (!key.startsWith(TopicKey.PREFIX)) return nearestAmong(SettingTable.names(), key);
        List<String> perTopic =
                SettingTable.PER_TOPIC.stream().map(Setting::name).toList();
        String best = null;
        int bestDistance = Integer.MAX_VALUE;
        for (int dot = key.lastIndexOf('.'), parts = 1;
                dot > TopicKey.PREFIX.length() && parts <= 4;
                dot = key.lastIndexOf('.', dot - 1), parts++) {
            String ending = key.substring(dot + 1);
            String name = nearestAmong(perTopic, ending);
            if (name != null && distance(ending, name) < bestDistance) {
                bestDistance = distance(ending, name);
                best = Printable.of(key.substring(0, dot + 1)) + name;
            }
        }
        return best;
    }

    private static @Nullable String nearestAmong(Collection<String> names, String key) {
        String plain = key.toLowerCase(Locale.ROOT).replace('_', '.').replace('-', '.');
        String best = null;
        int bestDistance = Integer.MAX_VALUE;
        for (String name : names) {
            int tolerated = Math.max(2, name.length() / 3);
            if (Math.abs(name.length() - plain.length()) > tolerated) continue;
            int distance = distance(plain, name);
            if (distance <= tolerated && distance < bestDistance) {
                bestDistance = distance;
                best = name;
            }
        }
        return best;
    }

    /** Levenshtein's: the fewest insertions, deletions and replacements that turn one into the other. */
    private static int distance(String from, String to) {
        int[] row = new int[to.length() + 1];
        Arrays.setAll(row, j -> j);
        for (int i = 1; i <= from.length(); i++) {
            int diagonal = row[0];
            row[0] = i;
            for (int j = 1; j <= to.length(); j++) {
                int replaced = diagonal + (from.charAt(i - 1) == to.charAt(j - 1) ? 0 : 1);
                diagonal = row[j];
                row[j] = Math.min(replaced, Math.min(row[j], row[j - 1]) + 1);
            }
        }
        return row[to.length()];
    }
}
