package io.sluice.cli.internal.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.cli.internal.common.Destination;
import io.sluice.cli.internal.common.Terminal;
import io.sluice.cli.internal.common.UsageException;
import io.sluice.producer.Header;
import io.sluice.producer.RecordHeader;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say how the input becomes records. */
public final class InputOptions {
    private static final String APACHE_LINE_READER = ".LineMessageReader";

    enum Kind {
        TEXT,
        JSON,
        ENVELOPE,
        WHOLE;

        /** As it is typed, which is what completion offers. */
        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    @Option(
            names = {"-t", "--topic"},
            paramLabel = "TOPIC",
            description = "The topic. Envelopes name their own.")
    @Nullable
    String topic;

    @Option(
            names = {"-p", "--partition"},
            paramLabel = "N",
            description = "The partition; -1 has one chosen for each record.")
    @Nullable
    Integer partition;

    @Option(
            names = "--format",
            paramLabel = "FORMAT",
            description =
                    "text (the default), json (JSON Lines or an array), envelope (of kcat -J or --failed), or whole (each file is one record).")
    @Nullable
    Kind format;

    @Option(
            names = {"-k", "--key"},
            paramLabel = "KEY",
            description = "The key of records that have none.")
    @Nullable
    String key;

    @Option(
            names = {"-K", "--key-delimiter"},
            paramLabel = "TEXT",
            description = "What comes before this in a line is its key. Takes \\t, \\n, \\r and \\xNN.")
    @Nullable
    String keyDelimiter;

    @Option(
            names = {"-D", "--delimiter"},
            paramLabel = "TEXT",
            description = "Split the input at exactly this, not at line ends.")
    @Nullable
    String delimiter;

    @Option(
            names = {"-H", "--header"},
            paramLabel = "NAME=VALUE",
            description = "A header for every record.")
    List<String> headers = new ArrayList<>();

    @Option(
            names = {"-Z", "--empty-as-null"},
            description = "Send empty keys and values as null.")
    boolean emptyIsNull;

    @Option(names = "--skip-empty", description = "Leave out empty lines.")
    boolean skipsEmpty;

    @Option(
            names = "--key-field",
            paramLabel = "FIELD",
            description = "The JSON field that holds the key: a name, or a pointer such as /user/id.")
    @Nullable
    String keyField;

    @Option(
            names = "--timestamp-field",
            paramLabel = "FIELD",
            description = "The JSON field that holds the time: a date and time, or a number counted from 1970.")
    @Nullable
    String timestampField;

    @Option(
            names = "--timestamp-unit",
            paramLabel = "UNIT",
            description = "What a number in that field counts: s, ms, us or ns.")
    @Nullable
    TimestampUnit timestampUnit;

    @Option(
            names = "--timestamp-zone",
            paramLabel = "ZONE",
            description = "The zone of times that name none, such as UTC, +02:00 or Europe/Paris.")
    @Nullable
    ZoneId timestampZone;

    @Option(names = "--header-field", paramLabel = "[NAME=]FIELD", description = "A JSON field to copy into a header.")
    List<String> headerFields = new ArrayList<>();

    @Option(
            names = {"--reader-property", "--property"},
            paramLabel = "NAME=VALUE",
            description =
                    "As for kafka-console-producer: parse.key, key.separator, parse.headers, headers.delimiter, headers.separator, headers.key.separator, null.marker, ignore.error.")
    List<String> readerProperties = new ArrayList<>();

    @Option(names = "--reader-config", paramLabel = "FILE", description = "A file of reader properties.")
    @Nullable
    Path readerConfig;

    @Option(names = "--line-reader", hidden = true)
    String lineReader = APACHE_LINE_READER;

    @Option(
            names = "-P",
            description = "Follow kcat: leave out empty lines and, without -l, send each file as one record.")
    boolean likeKcat;

    @Option(names = "-l", description = "With -P, split files into lines.")
    boolean splitsFiles;

    public @Nullable String topic() {
        return topic;
    }

    public @Nullable Integer partition() {
        return partition;
    }

    public Framing framing(boolean fromFiles) {
        if (kind(fromFiles) == Kind.WHOLE) return Framing.WHOLE;
        return delimiter == null ? Framing.LINES : Framing.at(Bytes.delimiter("-D", delimiter));
    }

    public Format format(boolean fromFiles, boolean embedded, Terminal terminal) {
        Kind kind = kind(fromFiles);
        ReaderProperties properties = new ReaderProperties(readerConfig, readerProperties, terminal);
        checkCombination(kind, properties);
        RecordTemplate template = template(kind, embedded);
        return switch (kind) {
            case TEXT, WHOLE ->
                new TextFormat(
                        template,
                        properties,
                        keyDelimiter == null ? null : Bytes.delimiter("-K", keyDelimiter),
                        skipsEmpty || likeKcat);
            case JSON ->
                new JsonFormat(
                        template,
                        keyField,
                        timestampField,
                        new TimestampParser(timestampUnit, timestampZone),
                        headerFields);
            case ENVELOPE -> new EnvelopeFormat(template);
        };
    }

    private Kind kind(boolean fromFiles) {
        if (format != null) return format;
        if (namesFields()) return Kind.JSON;
        return likeKcat && fromFiles && !splitsFiles ? Kind.WHOLE : Kind.TEXT;
    }

    private boolean namesFields() {
        return keyField != null || timestampField != null || !headerFields.isEmpty();
    }

    private void checkCombination(Kind kind, ReaderProperties properties) {
        UsageException.require(
                kind == Kind.JSON || !namesFields(),
                "--key-field, --timestamp-field and --header-field need --format json");
        UsageException.require(
                timestampUnit == null || timestampField != null, "--timestamp-unit needs --timestamp-field");
        UsageException.require(
                timestampZone == null || timestampField != null, "--timestamp-zone needs --timestamp-field");
        UsageException.require(
                kind != Kind.WHOLE || (keyDelimiter == null && delimiter == null),
                "-K and -D do nothing when each file is one record; with -P, add -l to split files into lines");
        UsageException.require(
                kind == Kind.TEXT || (keyDelimiter == null && properties.isEmpty()),
                "-K and reader properties are for lines of text; for JSON there is --key-field");
        UsageException.require(
                partition == null || partition >= -1, "--partition must be 0 or more, or -1 to have one chosen");
        UsageException.require(
                lineReader.endsWith(APACHE_LINE_READER),
                "--line-reader cannot load a class of Apache's tool; have a program print envelopes, and use --format envelope");
    }

    private RecordTemplate template(Kind kind, boolean embedded) {
        UsageException.require(topic != null || embedded || kind == Kind.ENVELOPE, "No topic: give --topic NAME");
        List<Header> fixed = new ArrayList<>();
        for (String header : headers) {
            String[] parts = header.split("=", 2);
            fixed.add(new RecordHeader(parts[0], parts.length == 1 ? null : parts[1].getBytes(UTF_8)));
        }
        return new RecordTemplate(
                topic == null && embedded ? Destination.DEFAULT_TOPIC : topic,
                partition,
                key == null ? null : key.getBytes(UTF_8),
                fixed,
                emptyIsNull);
    }
}
