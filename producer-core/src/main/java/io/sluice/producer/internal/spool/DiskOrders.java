package io.sluice.producer.internal.spool;

import io.sluice.spool.internal.format.Entry.Cursor;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Gathers what the backlogs need of the disk, for its next {@link DiskWork}. A task that found no room waits for some. */
final class DiskOrders {
    private final Set<SpooledPartition> changedCursors = new LinkedHashSet<>();
    private final ArrayDeque<DiskWork.Task> tasks = new ArrayDeque<>();
    private final List<String> forgottenTopics = new ArrayList<>(0);
    private final List<DiskWork.Task> waitingForRoom = new ArrayList<>(0);

    /** Cursors that the spool has taken, and the disk has not. */
    private final Map<SpooledPartition, Cursor> unwritten = new LinkedHashMap<>();

    void storeCursorOf(SpooledPartition partition) {
        changedCursors.add(partition);
    }

    void add(DiskWork.Task task) {
        tasks.add(task);
    }

    /** Tasks that the disk thread had no time for keep their places at the front. */
    void putBack(Deque<DiskWork.Task> notRun) {
        notRun.descendingIterator().forEachRemaining(tasks::addFirst);
    }

    void forget(String topic) {
        forgottenTopics.add(topic);
    }

    void addOnceRoomIsFreed(DiskWork.Task task) {
        waitingForRoom.add(task);
    }

    boolean isEmpty() {
        return changedCursors.isEmpty() && tasks.isEmpty();
    }

    boolean waitsForRoom() {
        return !waitingForRoom.isEmpty() || !unwritten.isEmpty();
    }

    void onRoomFreed() {
        tasks.addAll(waitingForRoom);
        waitingForRoom.clear();
    }

    /** Hands over all that has gathered. */
    DiskWork take() {
        DiskWork work = new DiskWork();
        for (SpooledPartition partition : changedCursors) {
            work.cursors.add(partition.window.cursor());
            unwritten.put(partition, partition.window.cursor());
        }
        changedCursors.clear();
        for (Cursor cursor : unwritten.values()) {
            work.storesNumbers |= !cursor.numbered().isEmpty();
        }
        work.tasks.addAll(tasks);
        tasks.clear();
        work.forgottenTopics.addAll(forgottenTopics);
        forgottenTopics.clear();
        return work;
    }

    /** Tells the partitions that their cursors are stored, and adds them to those that must be visited. */
    void onCursorsWritten(Set<SpooledPartition> toVisit) {
        unwritten.forEach((partition, cursor) -> partition.window.onStored(cursor));
        toVisit.addAll(unwritten.keySet());
        unwritten.clear();
    }
}
