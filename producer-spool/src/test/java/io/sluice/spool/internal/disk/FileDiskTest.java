package io.sluice.spool.internal.disk;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@DisabledOnOs(OS.WINDOWS)
class FileDiskTest {
    @TempDir
    Path directory;

    @Test
    void theLockOutlivesARefusedClassLoaderAndItsCollection() throws Exception {
        try (FileDisk unused = FileDisk.open(directory)) {
            WeakReference<ClassLoader> refused = beRefusedInAnotherClassLoader();
            for (int tries = 0; refused.get() != null && tries < 10; tries++) System.gc();

            assertThat(run(OtherProcess.class)).contains("locked by another process");
        }
        FileDisk.open(directory).close();
    }

    @Test
    void aShortageOfFileDescriptorsIsWaitedOut() throws Exception {
        assertThat(run(ShortOfDescriptors.class)).isEqualTo("[kept]");
    }

    @Test
    void onlyALongWriteIsSyncedEarly() throws Exception {
        List<Thread> threads = new ArrayList<>();
        try (FileDisk disk = FileDisk.open(directory)) {
            disk.syncEarly(work -> {
                threads.add(new Thread(work));
                return threads.get(0);
            });
            for (int i = 0; i < 8; i++) {
                disk.append("1.spool", List.of(ByteBuffer.allocate(200_000)));
                disk.sync("1.spool");
            }
            assertThat(threads).isEmpty();

            disk.append("1.spool", List.of(ByteBuffer.allocate(2_000_000)));
            disk.sync("1.spool");

            assertThat(disk.list()).containsEntry("1.spool", 3_600_000L);
        }
        threads.get(0).join();
    }

    private WeakReference<ClassLoader> beRefusedInAnotherClassLoader() throws IOException {
        try (URLClassLoader loader = new URLClassLoader(new URL[] {home(FileDisk.class)}, null)) {
            assertThatThrownBy(() -> loader.loadClass(FileDisk.class.getName())
                            .getMethod("open", Path.class)
                            .invoke(null, directory))
                    .cause()
                    .hasMessageContaining("in this process");
            return new WeakReference<>(loader);
        }
    }

    private String run(Class<?> program) throws Exception {
        Process process = new ProcessBuilder(
                        "sh",
                        "-c",
                        "ulimit -n 128 && exec \"$@\"",
                        "sh",
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-cp",
                        Path.of(home(FileDisk.class).toURI()) + ":"
                                + Path.of(home(program).toURI()),
                        program.getName(),
                        directory.toString())
                .redirectErrorStream(true)
                .start();
        return new String(process.getInputStream().readAllBytes(), UTF_8).strip();
    }

    private static URL home(Class<?> type) {
        return type.getProtectionDomain().getCodeSource().getLocation();
    }

    static final class OtherProcess {
        public static void main(String[] arguments) throws IOException {
            FileDisk.open(Path.of(arguments[0])).close();
        }
    }

    /** Takes every descriptor before each kind of call, and gives them back once the disk's thread has paused. */
    static final class ShortOfDescriptors {
        public static void main(String[] arguments) throws Exception {
            Path directory = Path.of(arguments[0]);
            FileDisk disk = FileDisk.open(directory);
            List<DescriptorShortage.Opening<?>> calls = List.of(
                    disk::list,
                    () -> {
                        disk.append("kept", List.of(ByteBuffer.allocate(1)));
                        disk.release("kept");
                        return disk;
                    },
                    () -> {
                        disk.sync("kept");
                        return disk;
                    },
                    () -> {
                        disk.syncDirectory();
                        return disk;
                    });
            for (var call : calls) DescriptorShortage.waitOut(call); // A class cannot be loaded during the shortage.
            for (var call : calls) {
                FutureTask<?> task = new FutureTask<>(call::open);
                Thread thread = new Thread(task);
                List<FileChannel> taken = takeAllDescriptors(directory);
                thread.start();
                while (thread.getState() != Thread.State.TIMED_WAITING && thread.isAlive()) Thread.sleep(1);
                for (FileChannel channel : taken) channel.close();
                task.get();
            }
            System.out.println(disk.list().keySet().stream()
                    .filter(file -> !file.equals(FileDisk.LOCK_FILE))
                    .toList());
        }

        private static List<FileChannel> takeAllDescriptors(Path directory) {
            List<FileChannel> taken = new ArrayList<>();
            try {
                while (true) taken.add(FileChannel.open(directory));
            } catch (IOException noneLeft) {
                return taken;
            }
        }
    }
}
