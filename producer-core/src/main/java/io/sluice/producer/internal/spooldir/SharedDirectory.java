package io.sluice.producer.internal.spooldir;

import io.sluice.spool.internal.disk.FileDisk;
import io.sluice.spool.internal.disk.LogDirectories;
import io.sluice.spool.internal.log.LogSummary;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What all producers of the JVM know about one {@code spool.dir}, and the lock that keeps other processes out of it.
 *
 * <p>The producers may come from different class loaders, as under the agent, so they share no static field and no class
 * of ours. The state is therefore a map of the JDK's own types, and a new producer gets it from the {@link Member} thread
 * of one that is there already. Two releases may meet here, so a key keeps its meaning.
 */
@SuppressWarnings("unchecked") // The casts are to what the constructor has put there.
final class SharedDirectory {
    private static final String THREAD_NAME = "sluice-spool-directory | ";

    final Path path;

    /** Held while logs change hands and are recovered. */
    final ReentrantLock handover;

    /** The latest time with which any log's records have been stored. */
    final AtomicLong newestMillis;

    private final Map<String, Object> state;
    private final List<Thread> members;
    private final List<Map.Entry<Path, ConcurrentMap<String, Object>>> logs;

    private SharedDirectory(Path path, Map<String, Object> state) {
        this.path = path;
        this.state = state;
        handover = (ReentrantLock) state.computeIfAbsent("handover", key -> new ReentrantLock());
        newestMillis = (AtomicLong) state.computeIfAbsent("newest", key -> new AtomicLong());
        members = (List<Thread>) state.computeIfAbsent("members", key -> new CopyOnWriteArrayList<>());
        logs = (List<Map.Entry<Path, ConcurrentMap<String, Object>>>)
                state.computeIfAbsent("logs", key -> new CopyOnWriteArrayList<>());
    }

    /**
     * Makes and locks the directory, unless another producer of this JVM has. It starts a thread for the work, which must
     * call {@link #leave} at its end and is unparked whenever a log is let go of.
     */
    static SharedDirectory join(Path directory, String clientId, Runnable work) throws IOException {
        FileDisk.prepare(directory);
        Path path = directory.toRealPath();
        synchronized (monitorOf(path)) {
            Map<String, Object> found = find(path);
            SharedDirectory shared = new SharedDirectory(path, found == null ? new ConcurrentHashMap<>() : found);
            try {
                if (found == null) shared.lockAndList();
                Member member = new Member(shared, clientId, work);
                member.start();
                shared.members.add(member);
                return shared;
            } catch (IOException | RuntimeException | Error failure) {
                if (found == null) shared.unlock();
                throw failure;
            }
        }
    }

    /** The last to leave runs {@code lastly} and unlocks the directory. */
    void leave(Closeable lastly) throws IOException {
        synchronized (monitorOf(path)) {
            members.remove(Thread.currentThread());
            if (!members.isEmpty()) return;
            try {
                lastly.close();
            } finally {
                unlock();
            }
        }
    }

    List<SharedLog> logs() {
        List<SharedLog> views = new ArrayList<>(logs.size());
        for (var log : logs) views.add(new SharedLog(log.getKey(), log.getValue()));
        return views;
    }

    boolean hasOneLog() {
        return logs.size() == 1;
    }

    SharedLog addLog() throws IOException {
        return register(LogDirectories.add(path));
    }

    void wakeMembers() {
        members.forEach(LockSupport::unpark);
    }

    private void lockAndList() throws IOException {
        state.put("lock", FileDisk.lock(path));
        for (Path log : LogDirectories.in(path)) register(log).setBytes(LogSummary.usedBytes(log));
    }

    private void unlock() throws IOException {
        if (state.remove("lock") instanceof Closeable lock) lock.close();
    }

    private SharedLog register(Path log) {
        SharedLog shared = new SharedLog(log, new ConcurrentHashMap<>());
        logs.add(Map.entry(log, shared.fields()));
        return shared;
    }

    /** An interned string is the same object in every class loader. */
    private static Object monitorOf(Path path) {
        return (THREAD_NAME + path).intern();
    }

    private static @Nullable Map<String, Object> find(Path path) {
        for (Thread thread : allThreads()) {
            if (thread instanceof Function<?, ?> member && thread.getName().startsWith(THREAD_NAME)) {
                Object state = ((Function<Path, ?>) member).apply(path);
                if (state != null) return (Map<String, Object>) state;
            }
        }
        return null;
    }

    private static Thread[] allThreads() {
        ThreadGroup root = Objects.requireNonNull(Thread.currentThread().getThreadGroup());
        while (root.getParent() != null) root = root.getParent();
        Thread[] threads = new Thread[root.activeCount() + 16];
        while (root.enumerate(threads) == threads.length) threads = new Thread[2 * threads.length];
        return threads;
    }

    /** One producer's thread in the directory. Given that directory's path, it answers with the shared state. */
    private static final class Member extends Thread implements Function<Path, @Nullable Object> {
        private final SharedDirectory shared;

        Member(SharedDirectory shared, String clientId, Runnable work) {
            super(work, THREAD_NAME + clientId);
            this.shared = shared;
            setDaemon(true);
        }

        @Override
        public @Nullable Object apply(Path path) {
            return shared.path.equals(path) && shared.members.contains(this) ? shared.state : null;
        }
    }
}
