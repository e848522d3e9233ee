package io.sluice.spool.internal.log;

import io.sluice.spool.internal.disk.Disk;
import io.sluice.spool.internal.format.SegmentReader;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One file of the log. Its name is its number, and says whether damage was found in it. */
final class Segment {
    private static final Pattern NAME = Pattern.compile("(\\d{12,18})(\\.spool|\\.damaged\\.spool|\\.damaged)");
    private static final Pattern INDEX_NAME = Pattern.compile("\\d{12,18}\\.index");

    final long number;
    final Set<Extent> extents = new LinkedHashSet<>();

    /** The queues of which it holds any entry, live or not. */
    final Set<QueueIndex> queuesWithEntries = new LinkedHashSet<>();

    long bytes;
    long liveBytes;
    int entries;
    int indexBytes;
    boolean hasHeldRecords;
    boolean isDamaged;

    /** Whether a whole tick has passed since any of its records was added or settled. */
    boolean isIdle;

    private boolean hasChanged = true;

    Segment(long number) {
        this.number = number;
    }

    /** The segment that a file is, or was before it was set aside; null for any other file. */
    static @Nullable Segment named(String file) {
        Matcher name = NAME.matcher(file);
        if (!name.matches()) return null;
        Segment segment = new Segment(Long.parseLong(name.group(1)));
        segment.isDamaged = name.group(2).startsWith(".damaged");
        return segment;
    }

    static boolean isSetAside(String file) {
        return file.endsWith(".damaged") && NAME.matcher(file).matches();
    }

    static boolean isIndex(String file) {
        return INDEX_NAME.matcher(file).matches();
    }

    String indexFile() {
        return digits() + ".index";
    }

    String file() {
        return isDamaged ? setAsideFile() + ".spool" : digits() + ".spool";
    }

    /** What a damaged segment is called once nothing more can be sent from it. */
    String setAsideFile() {
        return digits() + ".damaged";
    }

    SegmentReader reader(Disk disk) {
        return new SegmentReader(disk, file(), number, bytes);
    }

    void addLiveBytes(long change) {
        liveBytes += change;
        hasHeldRecords = true;
        hasChanged = true;
        isIdle = false;
    }

    void tick() {
        isIdle = !hasChanged;
        hasChanged = false;
    }

    private String digits() {
        String digits = Long.toString(number);
        return "0".repeat(Math.max(0, 12 - digits.length())).concat(digits);
    }
}
