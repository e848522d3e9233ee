package io.sluice.producer.internal.spooldir;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonParser;
import com.grack.nanojson.JsonParserException;
import com.grack.nanojson.JsonWriter;
import io.sluice.producer.internal.config.ConnectionSettings;
import io.sluice.producer.internal.config.SecuritySettings;
import io.sluice.producer.internal.config.Setting;
import io.sluice.producer.internal.config.Settings;
import io.sluice.spool.internal.disk.FileDisk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Says whose records a log holds, so that a producer of a later run can tell whether it may send them. It is kept in a file
 * beside the segments, and holds no secret.
 *
 * @param servers {@code bootstrap.servers}, which is all that tells two clusters apart before either has answered
 * @param login who the producer is to the brokers, which decides the topics that it may write to
 * @param clientId empty unless it was set
 * @param placement the settings that decide the partitions of keys
 * @param startsMillis when each producer began whose records may still be in the log, oldest first
 */
record LogLabel(
        List<String> servers, String login, String clientId, Map<String, String> placement, List<Long> startsMillis) {
    static final String FILE = "producer.json";

    private static final List<Setting<String>> LOGIN_SETTINGS = List.of(
            SecuritySettings.SASL_USERNAME,
            SecuritySettings.SASL_KERBEROS_PRINCIPAL,
            SecuritySettings.SASL_OAUTHBEARER_CLIENT_CREDENTIALS_CLIENT_ID,
            SecuritySettings.SSL_KEYSTORE_LOCATION,
            SecuritySettings.SSL_CERTIFICATE_LOCATION);

    /** It takes quoted values whole, so that nothing inside a password is mistaken for an option. */
    private static final Pattern JAAS_OPTION =
            Pattern.compile("(\\w++)\\s*+=\\s*+(\"(?:\\\\.|[^\"\\\\])*+\"|'[^']*+'|[^\\s;]++)");

    private static final List<String> JAAS_NAMES = List.of("username", "principal", "clientId");

    static LogLabel of(Settings settings) {
        List<String> servers = settings.bootstrapAddresses().stream()
                .map(server -> server.getHostString().toLowerCase(Locale.ROOT) + ":" + server.getPort())
                .toList();
        Map<String, String> placement = new TreeMap<>();
        settings.originals().forEach((key, value) -> {
            if (decidesPlacement(key)) placement.put(Settings.standardName(key), value.toString());
        });
        String clientId = Objects.requireNonNullElse(settings.orNull(ConnectionSettings.CLIENT_ID), "");
        return new LogLabel(servers, loginOf(settings), clientId, placement, List.of());
    }

    /** Returns null for a log that has none, as those of release 0.2.0 do. */
    static @Nullable LogLabel read(Path log) throws IOException {
        Path file = log.resolve(FILE);
        try {
            JsonObject json = JsonParser.object().from(new String(Files.readAllBytes(file), UTF_8));
            Map<String, String> placement = new TreeMap<>();
            json.getObject("placement").forEach((key, value) -> placement.put(key, value.toString()));
            return new LogLabel(
                    json.getArray("servers").stream().map(Object::toString).toList(),
                    json.getString("login", ""),
                    json.getString("clientId", ""),
                    placement,
                    json.getArray("starts").stream()
                            .map(start -> ((Number) start).longValue())
                            .toList());
        } catch (NoSuchFileException none) {
            return null;
        } catch (JsonParserException | RuntimeException damaged) {
            throw new IOException(
                    file + " is damaged; remove it, and the next producer sends that log's records as its own",
                    damaged);
        }
    }

    void write(Path log) throws IOException {
        String json = JsonWriter.string()
                .object()
                .array("servers", servers)
                .value("login", login)
                .value("clientId", clientId)
                .object("placement", placement)
                .array("starts", startsMillis)
                .end()
                .done();
        FileDisk.replace(log.resolve(FILE), (json + "\n").getBytes(UTF_8));
    }

    /** Two clusters never share an address, while one cluster's list is often edited. */
    boolean sharesAServerWith(LogLabel other) {
        return !Collections.disjoint(servers, other.servers);
    }

    /** Whether the one producer can send the other's records just as that would have. */
    boolean sendsLike(LogLabel other) {
        return sharesAServerWith(other) && login.equals(other.login) && placement.equals(other.placement);
    }

    LogLabel withServers(List<String> others) {
        return new LogLabel(others, login, clientId, placement, startsMillis);
    }

    LogLabel withStarts(List<Long> others) {
        return new LogLabel(servers, login, clientId, placement, others);
    }

    /** A producer's settings, changed where they would give this log's keys other partitions than their own producer's. */
    Settings withItsPlacement(Settings settings) {
        if (of(settings).placement.equals(placement)) return settings;
        Map<String, Object> changed = new HashMap<>(settings.originals());
        changed.keySet().removeIf(LogLabel::decidesPlacement);
        changed.putAll(placement);
        return Settings.parse(changed);
    }

    /** Also true of the forms for one topic, such as {@code topic.orders.key.partitions}. */
    private static boolean decidesPlacement(String key) {
        String name = key.toLowerCase(Locale.ROOT).replaceAll("[._-]", "");
        return name.endsWith("keypartitions") || name.endsWith("partitionerignorekeys");
    }

    private static String loginOf(Settings settings) {
        List<String> parts = new ArrayList<>();
        for (Setting<String> setting : LOGIN_SETTINGS) {
            if (settings.isSet(setting)) parts.add(settings.get(setting));
        }
        Matcher option =
                JAAS_OPTION.matcher(Objects.requireNonNullElse(settings.orNull(SecuritySettings.SASL_JAAS_CONFIG), ""));
        while (option.find()) {
            if (JAAS_NAMES.contains(option.group(1))) parts.add(option.group(2));
        }
        return Integer.toHexString(parts.hashCode()); // Some providers use a key as the user's name.
    }
}
