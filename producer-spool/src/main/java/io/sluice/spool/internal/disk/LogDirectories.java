package io.sluice.spool.internal.disk;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Where the logs of one {@code spool.dir} lie. Each producer that runs at the same time has its own: the first is the
 * directory itself, and the others are its subdirectories {@code producer-2} and up.
 */
public final class LogDirectories {
    private static final String PREFIX = "producer-";
    private static final Pattern NAME = Pattern.compile(PREFIX + "[1-9]\\d{0,8}");

    private LogDirectories() {}

    /** In the order of their numbers. */
    public static List<Path> in(Path spoolDirectory) throws IOException {
        List<Path> logs = new ArrayList<>(List.of(spoolDirectory));
        try (Stream<Path> files = Files.list(spoolDirectory)) {
            files.filter(file -> NAME.matcher(file.getFileName().toString()).matches() && Files.isDirectory(file))
                    .sorted(Comparator.comparingInt(LogDirectories::numberOf))
                    .forEach(logs::add);
        }
        return logs;
    }

    /** Makes the directory for one more log. */
    public static Path add(Path spoolDirectory) throws IOException {
        int number = 2;
        while (Files.exists(spoolDirectory.resolve(PREFIX + number))) number++;
        Path log = spoolDirectory.resolve(PREFIX + number);
        FileDisk.create(log);
        return log;
    }

    private static int numberOf(Path log) {
        return Integer.parseInt(log.getFileName().toString().substring(PREFIX.length()));
    }
}
