package io.sluice.cli.internal.spool;

import io.sluice.cli.internal.common.Terminal;
import io.sluice.cli.internal.common.Units;
import io.sluice.spool.internal.disk.Disk;
import io.sluice.spool.internal.disk.LogDirectories;
import io.sluice.spool.internal.log.Damage;
import io.sluice.spool.internal.log.SpoolContents;
import io.sluice.spool.internal.log.SpoolExport;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** All the logs of a spool's directory, read and checked. Each producer that ran at the same time had its own. */
final class SpoolLogs implements Closeable {
    /**
     * One of them.
     *
     * @param prefix what to put before one of its files' names: empty, or its subdirectory and a slash
     */
    record Log(String prefix, Disk disk, SpoolContents contents) {}

    /** One of the ways in which {@code FileDisk} opens a directory. */
    interface Opener {
        Disk open(Path log) throws IOException;
    }

    private final List<Disk> disks = new ArrayList<>();
    private final List<Log> logs = new ArrayList<>();

    SpoolLogs(Path directory, Opener opener) throws IOException {
        try {
            // The directory's own lock comes first, since it keeps a producer from adding a log.
            read("", opener.open(directory));
            for (Path log : LogDirectories.in(directory)) {
                if (!log.equals(directory)) read(log.getFileName() + "/", opener.open(log));
            }
        } catch (IOException | RuntimeException failure) {
            close();
            throw failure;
        }
    }

    List<Log> all() {
        return logs;
    }

    boolean isSound() {
        return logs.stream().allMatch(log -> log.contents().isSound());
    }

    long lostRecords() {
        return logs.stream().mapToLong(log -> log.contents().lostRecords()).sum();
    }

    List<Damage> damage() {
        List<Damage> damage = new ArrayList<>();
        for (Log log : logs) {
            for (Damage found : log.contents().damage()) {
                damage.add(new Damage(log.prefix() + found.file(), found.offset(), found.bytes()));
            }
        }
        return damage;
    }

    /** Writes records as envelopes, tells the terminal of any damage, and returns their number. */
    long export(Predicate<String> isWantedTopic, OutputStream target, Terminal terminal) throws IOException {
        OutputStream out = new BufferedOutputStream(target, 1 << 16);
        long records = SpoolExport.write(logs.stream().map(Log::contents).toList(), isWantedTopic, out);
        out.flush();
        for (Damage damage : damage()) terminal.complain(damage.describe());
        if (lostRecords() > 0) terminal.complain("LOST: " + Units.count(lostRecords(), "record"));
        return records;
    }

    @Override
    public void close() throws IOException {
        for (int i = disks.size() - 1; i >= 0; i--) disks.get(i).close();
    }

    private void read(String prefix, Disk disk) throws IOException {
        disks.add(disk);
        logs.add(new Log(prefix, disk, new SpoolContents(disk)));
    }
}
